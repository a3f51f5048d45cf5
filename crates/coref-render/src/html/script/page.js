// Finding things in the page.

const byId = (id) => document.getElementById(id);
const sectionOf = (element) => element.closest("section");
const isMention = (element) => element.matches(".m:not(.more)");

/** The attribute whose value an element shares with those that light up with it. */
const subjectOf = (element) => ["entity", "key", "error"].find((name) => name in element.dataset);

// Searching a novel for each move of the pointer would be slow, so each list is found once.
const lists = new WeakMap();
function within(section, selector) {
  if (document.readyState === "loading") return [...section.querySelectorAll(selector)];
  if (!lists.has(section)) lists.set(section, new Map());
  const found = lists.get(section);
  if (!found.has(selector)) found.set(selector, [...section.querySelectorAll(selector)]);
  return found.get(selector);
}

/** The mentions, pieces of mentions and buttons that have the element's value of an attribute. */
function sharing(element, attribute) {
  const value = element.dataset[attribute];
  return value === undefined ? [] : within(sectionOf(element), `[data-${attribute}="${value}"]`);
}

/** In text order. `data-linked` and `data-wanted` are indices into this list. */
const mentionsOf = (section) => within(section, ".m:not(.more)");

/** A mention's elements. One that crosses another is drawn in several. */
function piecesOf(mention) {
  const pieces = [mention];
  const { entity, key } = mention.dataset;
  const continues = (other) => other.dataset.entity === entity && other.dataset.key === key;
  while (pieces.at(-1).querySelector(":scope > .cut")) {
    // The next piece opens where the outermost element that ends here does.
    let ended = pieces.at(-1);
    while (!ended.nextElementSibling?.matches(".more")) ended = ended.parentElement;
    let next = ended.nextElementSibling;
    while (!continues(next)) next = next.firstElementChild;
    pieces.push(next);
  }
  return pieces;
}

const textOf = (mention) => piecesOf(mention).map((piece) => piece.textContent).join("");

/** The index of the first item that passes a test which all later ones pass too, else the length. */
function firstPassing(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** -1 above the view, 1 below it and 0 in it. A block far from view is not laid out to tell. */
function sideOfView(mention) {
  const side = ({ top, bottom }) => (bottom <= 0 ? -1 : top >= innerHeight ? 1 : 0);
  return side(mention.closest(".text > div").getBoundingClientRect()) || side(mention.getBoundingClientRect());
}

/** The element that is being scrolled to, until the page has settled around it. */
let arriving = null;

/** Text that comes near the view gets its real height some frames later, which moves the element. */
async function reveal(element, block) {
  const SETTLING_FRAMES = 6;
  arriving = element;
  for (let frame = 0; frame < SETTLING_FRAMES; frame++) {
    element.scrollIntoView({ block });
    await new Promise(requestAnimationFrame);
    if (arriving !== element) return;
  }
  arriving = null;
}
