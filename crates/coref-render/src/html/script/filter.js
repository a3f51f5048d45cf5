
// Filtering the list of entities.

// Unicode gives these letters no plain form.
const PLAIN = { ø: "o", ł: "l", đ: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", "’": "'", "‘": "'", "“": '"', "”": '"' };

/** Without case, accents, ligatures, soft hyphens, curly quotes or line breaks. */
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}|\u00ad\s*/gu, "")
    .replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter).replace(/\s+/g, " ").trim();

const wordings = new WeakMap();

/** For each entity's number, its mentions' different wordings. */
function wordingsOf(section) {
  if (!wordings.has(section)) {
    const found = new Map();
    for (const mention of mentionsOf(section)) {
      const { entity } = mention.dataset;
      found.set(entity, (found.get(entity) ?? new Set()).add(folded(textOf(mention))));
    }
    wordings.set(section, found);
  }
  return wordings.get(section);
}

function filter(input) {
  const [list, wanted] = [input.closest("aside"), folded(input.value)];
  const rows = within(sectionOf(list), ".entities button");
  const fits = (row) => {
    const texts = [folded(row.querySelector("bdi").textContent), ...wordingsOf(sectionOf(list)).get(row.dataset.entity)];
    return texts.some((text) => text.includes(wanted));
  };
  for (const row of rows) row.hidden = wanted !== "" && !fits(row);
  const count = rows.filter((row) => !row.hidden).length;
  const report = count ? `${count} of ${rows.length}` : `No entity matches “${input.value.trim()}”.`;
  list.querySelector(".matches").textContent = wanted && report;
  list.classList.toggle("filtered", wanted !== "");
}

document.addEventListener("input", ({ target }) => target.matches("aside input") && filter(target));

// On going back, a browser refills the boxes just after this event, and may send no other.
addEventListener("pageshow", () => setTimeout(() => {
  for (const input of document.querySelectorAll("aside input")) if (input.value) filter(input);
}));
