
// Lighting an entity, and saying in the bottom line what is lit.

const MAX_QUOTED = 40;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The mention that an error is `linked` to, or that the key `wanted` instead. */
const antecedentOf = (element, role) => mentionsOf(sectionOf(element))[element.dataset[role]];

/** A button that is outlined as the antecedent is in the text, and scrolls there. */
function quote(element, role) {
  const [antecedent, mentions] = [antecedentOf(element, role), mentionsOf(sectionOf(element))];
  const letters = [...textOf(antecedent).replace(/\s+/g, " ")];
  const button = document.createElement("button");
  button.className = role;
  button.textContent = letters.slice(0, MAX_QUOTED).join("") + (letters.length > MAX_QUOTED ? "…" : "");
  button.onclick = () => reveal(antecedent, "center");
  // Both antecedents often have the same words.
  const distance = mentions.indexOf(element) - mentions.indexOf(antecedent);
  return [button, ` (${counted(Math.abs(distance), "mention")} ${distance < 0 ? "on" : "back"})`];
}

const labelOf = (element, attribute) => sharing(element, attribute).at(-1).querySelector("bdi")?.textContent;

function placeAmong(element, attribute) {
  const mentions = sharing(element, attribute).filter(isMention);
  return `${mentions.indexOf(element) + 1} of ${mentions.length}`;
}

function describeError(mention) {
  const { error, linked, wanted } = mention.dataset;
  const heading = `${labelOf(mention, "error")} ${placeAmong(mention, "error")}: `;
  if (error === "missed") return [heading, "only the key has it"];
  const actual = linked ? ["linked to ", ...quote(mention, "linked")] : ["starts an entity"];
  if (error === "extra") return [heading, ...actual, ", but should be no mention"];
  const right = wanted ? ["be linked to ", ...quote(mention, "wanted")] : ["start an entity"];
  return [heading, ...actual, ", but should ", ...right];
}

/** Strings and elements for the bottom line. */
function describe(element) {
  const { entity, score, error } = element.dataset;
  const name = entity && `${entity}. ${labelOf(element, "entity")}`;
  if (!isMention(element)) {
    const count = sharing(element, subjectOf(element)).filter(isMention).length;
    return [`${name ?? labelOf(element, "error")} · ${count} in the text`];
  }
  const facts = entity ? [name, `mention ${placeAmong(element, "entity")}`, score && `score ${score}`] : [];
  const line = facts.filter(Boolean).join(" · ");
  return error ? [...describeError(element), line && ` · ${line}`] : [line];
}

let shown = null;
let marked = [];
let hint;

/** Lights a mention or a button with all that belongs to it, or puts the light out. */
function show(element) {
  if (element === shown) return;
  shown = element;
  hint ??= byId("status").textContent;
  const antecedent = (role) => (role in element.dataset ? piecesOf(antecedentOf(element, role)) : []);
  for (const [name, members] of marked) members.forEach((member) => member.classList.remove(name));
  marked = !element ? [] : [
    ["lit", sharing(element, subjectOf(element))],
    ["in-key", sharing(element, "key")],
    ["linked", antecedent("linked")],
    ["wanted", antecedent("wanted")],
  ];
  for (const [name, members] of marked) members.forEach((member) => member.classList.add(name));
  byId("status").replaceChildren(...(element ? describe(element) : [hint]));
}
