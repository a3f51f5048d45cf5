// Reads the page in a frame of each width, and reports what was wrong.

const failures = [];
const frame = document.createElement("iframe");
let view, page, width;

const all = (selector) => [...page.querySelectorAll(selector)];
const one = (selector) => page.querySelector(selector);
const texts = (selector) => all(selector).map((element) => element.textContent).join("|");
const style = (element, part) => view.getComputedStyle(element, part);
const box = (element) => element.getBoundingClientRect();
const send = (element, type) => element.dispatchEvent(new view.Event(type, { bubbles: true }));
const point = (element) => send(element, "mousemove");
const press = (key) => page.activeElement.dispatchEvent(new view.KeyboardEvent("keydown", { key, bubbles: true }));
const nextFrame = () => new Promise(requestAnimationFrame);
const documentOf = (element) => element.closest("section")?.id;

function expect(what, found, wanted) {
  if (found !== wanted) failures.push(`${width} px, ${what}: ${found?.outerHTML ?? found}`);
}

/** Text is laid out as it comes into view, which takes the browser some frames. */
async function settle() {
  for (let count = 0; count < 8; count++) await nextFrame();
}

/** Whether a finger would reach the element, with nothing over it. */
function isReachable(element) {
  const { x, y, width, height } = element.getClientRects()[0] ?? {};
  return width > 0 && element.contains(page.elementFromPoint(x + width / 2, y + height / 2));
}

async function load(start) {
  await new Promise((resolve) => {
    frame.onload = resolve;
    start();
  });
  [view, page] = [frame.contentWindow, frame.contentDocument];
  view.addEventListener("error", ({ message }) => failures.push(message));
  await settle();
}

function lighting() {
  const [mira, aunt, her, she] = all(".m");
  expect("text", texts("#document-1 .text"), "Mira rang her aunt. She was <b>out</b>. Mira left.");
  expect("number", ['"2"', "attr(data-entity)"].includes(style(aunt, "::after").content), true);
  point(her);
  expect("pointing", texts(".m.lit"), "Mira|her|She");
  expect("outline", style(mira).outlineStyle, "solid");
  expect("key", texts(".m.in-key"), "Mira|her|Mira");
  expect("status", texts("#status"), "1. Mira · mention 2 of 3 · score 0.50");
  point(page.body);
  expect("leaving", texts(".lit"), "");

  aunt.focus();
  expect("focus", texts(".m.lit"), "her aunt");
  mira.focus();
  press("p");
  expect("previous", page.activeElement, she);
  press("n");
  press("n");
  expect("next", page.activeElement, her);
  press("Escape");
  expect("escape", texts(".lit"), "");
}

async function errors() {
  const kims = all("#document-3 .m");
  const error = () => texts("#status").split(" · ")[0];
  one("#document-3 button[data-error=link]").click();
  await settle();
  expect("first error", error(), "Wrong link 1 of 2: linked to Kim (2 mentions back), but should start an entity");
  press("n");
  await settle();
  expect("second error", error(), "Wrong link 2 of 2: linked to Kim (1 mention back), but should be linked to Kim (2 mentions back)");
  expect("linked", one(".m.linked"), kims[2]);
  expect("wanted", one(".m.wanted"), kims[1]);
  expect("their marks", [kims[2], kims[1]].map((kim) => style(kim).outlineStyle).join(), "dashed,double");
  const status = one("#status");
  expect("the line is whole", status.scrollHeight <= status.clientHeight + 12 && status.scrollWidth <= status.clientWidth, true);
  expect("the error is clear of it", isReachable(kims[3]), true);
  one("#status .wanted").click();
  expect("going to an antecedent keeps the error", page.querySelector(".m.wanted"), kims[1]);
  point(kims[1]);
  expect("marks go", texts(".m.linked, .m.wanted"), "");
  point(kims[4]);
  expect("missed link", error(), "Missed link 1 of 1: starts an entity, but should be linked to Kim (4 mentions back)");

  one("[popovertarget]").click();
  for (const button of all("#document-3 .errors button")) {
    const sign = one(`[data-sign=${button.dataset.error}]`);
    const meaning = sign.parentElement.nextElementSibling;
    expect("sign", style(sign, "::before").content, style(button.firstChild, "::before").content);
    expect("its meaning", isReachable(meaning) && meaning.textContent.startsWith(button.children[1].textContent), true);
  }
  one("#signs").hidePopover();
}

const listed = () => texts("#document-4 .entities button:not([hidden]) b");

function type(text) {
  const input = one("#document-4 input");
  input.value = text;
  send(input, "input");
}

async function filtering() {
  for (const [text, entities] of [
    ["ZOE", "1"], ["zoë", "1"], ["old painter", "1"], ["lodz", "2"], ["the office", "2"],
    ["green blue", "3"], ["blue grey", "4"], ["", "1|2|3|4"], ["Tom", ""],
  ]) {
    type(text);
    expect(`filter ${text}`, listed(), entities);
  }
  expect("no match", texts("#document-4 .matches"), "No entity matches “Tom”.");
  point(one("#document-4 .more"));
  expect("a further piece", texts("#status").includes("mention 1 of 1"), true);

  one("#document-4").scrollIntoView();
  type("painter");
  await load(() => view.location.assign("/elsewhere"));
  await load(() => view.history.back());
  // A browser may or may not refill the box.
  expect("the filter after going back", listed(), one("#document-4 input").value ? "1" : "1|2|3|4");
}

async function longText() {
  one("#document-2 .entities button").click();
  await settle();
  press("p");
  await settle();
  expect("last mention", texts("#status"), "1. Tom · mention 4000 of 4000 · score 1.00");
  expect("it is in view", isReachable(page.activeElement), true);
  expect("large cluster", all(".m.lit").length, 4000);
}

async function followingTheView() {
  const menu = one("#documents");
  one(".m").click();
  all("#document-2 .m")[2000].scrollIntoView();
  await settle();
  expect("menu after scrolling", menu.value, "document-2");
  const top = view.scrollY;
  one('[data-step="1"]').click();
  await settle();
  expect("next after scrolling", documentOf(page.activeElement), "document-2");
  expect("it stays near", Math.abs(view.scrollY - top) < view.innerHeight, true);

  for (const id of ["document-4", "document-3", "document-1"]) {
    menu.value = id;
    send(menu, "input");
    await settle();
    expect("menu after a choice", menu.value, id);
    press("n");
    expect("next after a choice", documentOf(page.activeElement), id);
  }
}

async function onAPhone() {
  all("#document-2 .m")[2000].scrollIntoView();
  await settle();
  expect("no sideways scrolling", page.documentElement.scrollWidth <= width, true);
  expect("the list's button", isReachable(one("#list")), true);
  one("#list").click();
  await settle();
  for (const control of all("nav > *, #document-2 aside :is(input, button)")) {
    const { width, height } = box(control);
    expect(`size of ${control.outerHTML}`, isReachable(control) && Math.min(width, height) >= 44, true);
  }
  one("#document-2 .entities button").click();
  await settle();
  expect("the list gives way to the mention", isReachable(one("#document-2 .m")), true);
  expect("and is closed", all("aside").some(isReachable), false);
}

addEventListener("load", async () => {
  document.body.append(frame);
  for (width of [1100, 390]) {
    frame.style = `position: fixed; inset: 0; border: 0; width: ${width}px; height: 700px`;
    for (const check of [lighting, errors, filtering, longText, followingTheView, onAPhone]) {
      if (check === onAPhone && width > 390) continue;
      try {
        await load(() => (frame.src = `/page?${width}-${check.name}`));
        await check();
      } catch (error) {
        failures.push(`${width} px, ${check.name}: ${error}`);
      }
    }
  }
  fetch("/verdict", { method: "POST", body: failures.join("\n") || "passed" });
});
