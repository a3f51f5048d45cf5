addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent).join("|");
  const point = (element) => element.dispatchEvent(new MouseEvent("mousemove", { bubbles: true }));
  const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const failures = [];
  const expect = (what, found, wanted) => found === wanted || failures.push(`${what}: ${found}`);
  try {
    const [mira, aunt, her, she] = all(".m");
    expect("text", texts("#document-1 .text"), "Mira rang her aunt. She was <b>out</b>. Mira left.");
    expect("number", getComputedStyle(aunt, "::after").content, '"2"');
    expect("documents", texts("#documents option"), "Document 1|Document 2");

    point(her);
    expect("pointing", texts(".m.lit"), "Mira|her|She");
    expect("outline", getComputedStyle(mira).outlineStyle, "solid");
    expect("key", texts(".in-key"), "Mira|her|Mira");
    expect("status", texts("#status").startsWith("1. Mira · mention 2 of 3 · score 0.50"), true);
    expect("status has room", all("#status")[0].offsetWidth > innerWidth / 2, true);
    point(document.body);
    expect("leaving", texts(".lit"), "");

    aunt.focus();
    expect("focus", texts(".m.lit"), "her aunt");
    mira.focus();
    press("p");
    expect("previous", document.activeElement, she);
    press("n");
    press("n");
    expect("next", document.activeElement, her);
    press("Escape");
    expect("escape", texts(".lit"), "");

    all("button[data-error=link]")[0].click();
    expect("error", document.activeElement, she);

    all("#document-2 button")[0].click();
    press("p");
    const { top, bottom } = document.activeElement.getBoundingClientRect();
    expect("last mention in view", top >= 0 && bottom <= innerHeight, true);
    expect("large cluster", all(".m.lit").length, 4000);

    const filter = all("input")[0];
    filter.value = "AUNT";
    filter.dispatchEvent(new Event("input", { bubbles: true }));
    expect("filter", texts("#document-1 .entities button:not([hidden]) bdi"), "Mira's aunt");
  } catch (error) {
    failures.push(error);
  }
  document.title = failures.join("; ") || "passed";
});
