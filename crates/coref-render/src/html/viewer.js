"use strict";
(() => {
  const TARGETS = ".m, aside button:enabled";
  let kept = null; // What was last clicked or focused: it is lit whenever the pointer is elsewhere.
  let following = null; // The attribute whose value "next" and "previous" follow.
  let shown = null;
  let marked = [];

  // Searching a novel for each move of the pointer would be slow, so each list is found once.
  const lists = new WeakMap();
  function sharing(element, attribute) {
    const value = element.dataset[attribute];
    if (value === undefined) return [];
    const section = element.closest("section");
    if (!lists.has(section) || document.readyState === "loading") lists.set(section, new Map());
    const found = lists.get(section);
    const selector = `[data-${attribute}="${value}"]`;
    if (!found.has(selector)) found.set(selector, [...section.querySelectorAll(selector)]);
    return found.get(selector);
  }

  const isMention = (element) => element.matches(".m:not(.more)");
  const subjectOf = (element) => ["entity", "key", "error"].find((name) => name in element.dataset);

  function describe(element) {
    const entry = (attribute) => sharing(element, attribute).at(-1)?.querySelector("bdi")?.textContent;
    const mentions = sharing(element, subjectOf(element)).filter(isMention);
    const place = mentions.indexOf(element) + 1;
    const { entity, score, key, error } = element.dataset;
    const inKey = sharing(element, "key").find(isMention);
    return [
      entity && `${entity}. ${entry("entity")}`,
      place ? `mention ${place} of ${mentions.length}` : `${mentions.length} in the text`,
      score && `score ${score}`,
      error && entry("error"),
      key && `in the key, with “${inKey.textContent.slice(0, 60)}” (underlined)`,
    ].filter(Boolean).join(" · ");
  }

  const status = () => document.getElementById("status");
  let hint;
  function show(element) {
    if (element === shown) return;
    shown = element;
    hint ??= status().textContent;
    for (const [member, name] of marked) member.classList.remove(name);
    marked = !element ? [] : [
      ...sharing(element, subjectOf(element)).map((member) => [member, "lit"]),
      ...sharing(element, "key").map((member) => [member, "in-key"]),
    ];
    for (const [member, name] of marked) member.classList.add(name);
    status().textContent = element ? describe(element) : hint;
  }

  function keep(element) {
    kept = element;
    following = element && subjectOf(element);
    show(element);
  }

  function step(by) {
    if (!kept && shown) keep(shown);
    if (!kept) return;
    const attribute = following;
    const mentions = sharing(kept, attribute).filter(isMention);
    const place = mentions.indexOf(kept);
    const next = mentions.at(place < 0 ? Math.min(by, 0) : (place + by) % mentions.length);
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "center" });
    keep(next);
    following = attribute;
  }

  document.addEventListener("mousemove", ({ target }) => show(target.closest?.(TARGETS) ?? kept));
  document.addEventListener("focusin", ({ target }) => target.matches(TARGETS) && keep(target));
  document.addEventListener("click", ({ target }) => {
    const stepper = target.closest("[data-step]");
    if (stepper) return step(Number(stepper.dataset.step));
    const element = target.closest(TARGETS);
    keep(element);
    if (element?.matches("button")) step(1);
  });
  document.addEventListener("keydown", (event) => {
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "n") step(1);
    if (event.key === "p") step(-1);
    if (event.key === "Escape") keep(null);
  });
  document.addEventListener("input", ({ target }) => {
    if (target.id === "documents") return document.getElementById(target.value).scrollIntoView();
    const [list, wanted] = [target.closest("aside"), target.value.trim().toLowerCase()];
    for (const name of list.querySelectorAll(".entities bdi")) {
      name.parentElement.hidden = !name.textContent.toLowerCase().includes(wanted);
    }
    list.classList.toggle("filtered", wanted.length > 1);
  });
  document.addEventListener("DOMContentLoaded", () => {
    const menu = document.getElementById("documents");
    for (const section of document.querySelectorAll("section")) {
      menu.add(new Option(section.querySelector("h2").textContent, section.id));
    }
    menu.hidden = menu.length < 2;
  });
})();
