
// Choosing mentions, stepping through them, and following the reader's place.

const TARGETS = ".m, aside button:enabled";

/** The document that reaches this many pixels below the top of the view is the one being read. */
const READING_LINE = 80;

let kept = null; // What was last clicked or focused: it is lit whenever the pointer is elsewhere.
let following = null; // The attribute whose value "next" and "previous" follow.
let sections = [];

document.documentElement.classList.add("scripted");

const isKeptInView = () => kept !== null && isMention(kept) && (kept === arriving || sideOfView(kept) === 0);

function currentSection() {
  if (arriving) return sectionOf(arriving);
  if (isKeptInView()) return sectionOf(kept);
  const index = firstPassing(sections, (section) => section.getBoundingClientRect().bottom > READING_LINE);
  return sections[index] ?? sections.at(-1);
}

function followView() {
  byId("documents").value = currentSection()?.id;
}

/** The button or mention at an element. A further piece stands for its whole mention. */
function targetAt(element) {
  const target = element.closest?.(TARGETS) ?? null;
  if (!target?.matches(".more")) return target;
  const mentions = sharing(target, subjectOf(target)).filter(isMention);
  return mentions.find((mention) => piecesOf(mention).includes(target));
}

function keep(element) {
  kept = element;
  following = element && subjectOf(element);
  show(element);
  followView();
}

function goTo(mention, attribute) {
  openList(null);
  mention.focus({ preventScroll: true });
  reveal(mention, "center");
  keep(mention);
  following = attribute ?? following;
}

/** Steps from the kept mention while it is in view, and otherwise from the view. */
function step(by) {
  if (!kept && shown) keep(shown);
  const section = currentSection();
  if (!section) return;
  // A kind of error can be followed into another document, but an entity cannot.
  const isFollowed = kept && (following === "error" || sectionOf(kept) === section);
  const followed = isFollowed ? within(section, `.m:not(.more)[data-${following}="${kept.dataset[following]}"]`) : [];
  const mentions = followed.length ? followed : mentionsOf(section);
  if (!mentions.length) return;
  const place = isKeptInView() ? mentions.indexOf(kept) + by
    : by > 0 ? firstPassing(mentions, (mention) => sideOfView(mention) >= 0)
    : firstPassing(mentions, (mention) => sideOfView(mention) > 0) - 1;
  goTo(mentions.at(place % mentions.length), followed.length ? following : null);
}

/** On a narrow screen, a document's list is a sheet over the text. `null` closes it. */
function openList(section) {
  document.querySelector("aside.open")?.classList.remove("open");
  byId("list").ariaExpanded = Boolean(section);
  section?.querySelector("aside").classList.add("open");
  section?.querySelector("aside").focus({ preventScroll: true });
}

document.addEventListener("mousemove", ({ target }) => show(targetAt(target) ?? kept));
document.addEventListener("focusin", ({ target }) => target.matches(TARGETS) && keep(target));
document.addEventListener("scroll", followView);

document.addEventListener("click", (event) => {
  const { target } = event;
  const [stepper, element] = [target.closest("[data-step]"), targetAt(target)];
  if (stepper) return step(Number(stepper.dataset.step));
  if (target.id === "list") return openList(target.ariaExpanded === "true" ? null : currentSection());
  if (target.matches("header a")) {
    event.preventDefault();
    return openList(sectionOf(target));
  }
  if (element?.matches("button")) {
    return goTo(sharing(element, subjectOf(element)).find(isMention), subjectOf(element));
  }
  if (target.closest("footer, aside, #signs")) return;
  openList(null);
  keep(element);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") openList(null);
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "n") step(1);
  if (event.key === "p") step(-1);
  if (event.key === "Escape") keep(null);
});

document.addEventListener("DOMContentLoaded", () => {
  const [menu, footer] = [byId("documents"), document.querySelector("footer")];
  sections = [...document.querySelectorAll("section")];
  for (const section of sections) menu.add(new Option(section.querySelector("h2").textContent, section.id));
  menu.hidden = menu.length < 2;
  menu.addEventListener("input", () => {
    reveal(byId(menu.value), "start");
    openList(null);
    keep(null);
  });
  followView();
  // The bottom line wraps, so what must stay clear of it needs its height.
  const measure = () => document.documentElement.style.setProperty("--footer", `${footer.offsetHeight}px`);
  new ResizeObserver(measure).observe(footer);
});
