// Each section's form, from its input to the server and on to its result.

import { alternatives, bars, element, heading, heatMap, note, passage, tokens } from "./views.js";

const TYPING_PAUSE = 150; // milliseconds
// For the models whose input is unlike that of their section's usual one.
const EXAMPLES = { dates: "99-04-26", reviews: "房间很干净，早餐也不错" };

async function request(path, options) {
  const response = await fetch(`v1/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is seqloom serve still running?");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.detail ?? response.statusText);
  return body;
}

// Each gives the elements of its result. `ask` posts the form's text to one endpoint.
const ANSWERS = {
  async classify(ask, model) {
    const { labels, reason } = await ask("classify", { model, top: 5 });
    if (reason) return [note(`No answer: ${reason}.`)];
    return [bars(labels.map(({ label, probability: p }) => [label, p, `${(100 * p).toFixed(1)}%`]))];
  },

  async translate(ask, model) {
    const [{ translations, unknown }, { sentences }] = await Promise.all([
      ask("translate", { model, search: "beam", n_best: 4 }),
      ask("attention", { model }),
    ]);
    const [{ omitted, truncated }] = translations;
    const warnings = [
      unknown && `The model never saw ${unknown}, and cannot translate that.`,
      omitted && `The best translation leaves out ${omitted.join(", ")}.`,
      truncated && "The best translation was cut at the length limit.",
    ];
    return [
      heading("Translations and their scores, best first"),
      alternatives(translations),
      ...warnings.filter(Boolean).map(note),
      heading("Where the model looked as it wrote each piece"),
      ...(sentences.length ? sentences.map(heatMap) : [note("There is no attention to show.")]),
    ];
  },

  async chinese(ask, model) {
    const [words, tagged] = await Promise.all([ask("segment", { pos: true }), model && ask("entities", { model })]);
    const entities = tagged ? [heading(`Entities: ${tagged.entities.length}`), passage(tagged)] : [];
    return [heading("Words and their tags"), tokens(words.tokens), ...entities];
  },

  async neighbours(ask, model, form) {
    const { neighbours, reason } = await ask("vectors/neighbours", { model });
    if (reason) return [note(`No answer: ${reason}.`)];
    const explore = (word) => () => {
      form.elements.text.value = word;
      form.elements.text.focus();
      form.requestSubmit();
    };
    const button = (word) => element("button", { onclick: explore(word) }, word);
    return [bars(neighbours.map(({ word, similarity: s }) => [button(word), s, s.toFixed(3)]))];
  },
};

const problem = (error) => element("p", { className: "error", role: "alert" }, error.message);

function connect(section) {
  const form = section.querySelector("form");
  const result = section.querySelector(".result");
  const { text, model } = form.elements;
  const usualExample = text.placeholder;
  let latest, pause;

  async function show() {
    clearTimeout(pause);
    latest?.abort();
    const { signal } = (latest = new AbortController());
    const ask = async (path, options) => {
      const body = JSON.stringify({ texts: [text.value], ...options });
      const headers = { "Content-Type": "application/json" };
      return (await request(path, { method: "POST", headers, body, signal })).results[0];
    };
    result.ariaBusy = true;
    const shown = text.value.trim()
      ? await ANSWERS[section.id](ask, model.value, form).catch((error) => [problem(error)])
      : [];
    if (signal.aborted) return;
    result.replaceChildren(...shown);
    result.ariaBusy = false;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!text.value.trim()) text.value = text.placeholder;
    show();
  });
  model.addEventListener("change", () => {
    const example = EXAMPLES[model.value] ?? usualExample;
    if (text.value === text.placeholder) text.value = example;
    text.placeholder = example;
  });
  form.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(show, TYPING_PAUSE);
  });
}

function offerModels(section, { models, untrained }) {
  const { kind, usual } = section.dataset;
  const form = section.querySelector("form");
  const select = form.elements.model;
  const names = models.filter((each) => each.kind === kind).map((each) => each.name);
  const chosen = select.value || usual;
  select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  select.dispatchEvent(new Event("change"));
  select.parentElement.hidden = !names.length;
  form.hidden = !names.length && section.id !== "chinese"; // segmenting needs no model
  const advice = untrained
    .filter((each) => each.kind === kind)
    .map(({ name, command }) => element("p", {}, `${name} is not trained yet: `, element("code", {}, command)));
  const none = names.length || advice.length ? [] : [element("p", {}, "No model for this is served.")];
  section.querySelector(".untrained").replaceChildren(...advice, ...none);
}

async function listModels() {
  const listing = await request("models");
  for (const section of document.querySelectorAll("section")) offerModels(section, listing);
  document.body.dataset.ready = true;
}

document.querySelectorAll("section").forEach(connect);
listModels().catch((error) => document.querySelector("header").append(problem(error)));
// Whoever comes back from the terminal may have trained a model there.
addEventListener("focus", () => listModels().catch(() => {}));
