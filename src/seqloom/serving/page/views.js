// Results as elements. A string only ever becomes a text node, so no input can become markup.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const heading = (text) => element("h3", {}, text);
export const note = (text) => element("p", { className: "note" }, text);

// Each row is [a label, a share from 0 to 1, that share in words].
export function bars(rows) {
  const items = rows.map(([label, share, figure]) => {
    const bar = element("div", { className: "bar" });
    bar.style.width = `${100 * Math.max(0, share)}%`;
    const cells = [label, bar, figure].map((cell) => element("div", {}, cell));
    return element("li", {}, ...cells);
  });
  return element("ol", { className: "bars" }, ...items);
}

export function alternatives(translations) {
  const items = translations.map(({ text, score }) =>
    element("li", {}, element("span", {}, text), " ", element("small", {}, score.toFixed(2))),
  );
  return element("ol", { className: "alternatives" }, ...items);
}

export function heatMap({ source, target, weights }) {
  const cell = (weight) => {
    const made = element("td", { title: weight.toFixed(2) }, weight.toFixed(2));
    made.style.background = `color-mix(in srgb, var(--accent) ${100 * weight}%, transparent)`;
    return made;
  };
  const top = source.map((piece) => element("th", { scope: "col" }, piece));
  const rows = target.map((piece, row) =>
    element("tr", {}, element("th", { scope: "row" }, piece), ...weights[row].map(cell)),
  );
  const table = element("table", { className: "heat" }, element("tr", {}, element("td", {}), ...top), ...rows);
  return element("div", { className: "scrolls", tabIndex: 0, role: "group", ariaLabel: "Attention" }, table);
}

export function tokens(found) {
  const boxes = found
    .filter(({ text }) => text.trim())
    .map(({ text, tag }) => element("span", {}, text, element("small", { lang: "en" }, tag)));
  return element("p", { className: "tokens", lang: "zh" }, ...boxes);
}

export function passage({ text, entities }) {
  const points = [...text]; // offsets count code points, and a string's own indexes do not
  const parts = [];
  let done = 0;
  for (const entity of entities) {
    const mark = element("mark", {}, entity.text, element("small", {}, entity.type));
    const hue = [...entity.type].reduce((sum, letter) => (31 * sum + letter.codePointAt(0)) % 360, 0);
    mark.style.background = `hsl(${(137 * hue) % 360} 80% 86%)`;
    parts.push(points.slice(done, entity.start).join(""), mark);
    done = entity.end;
  }
  return element("p", { className: "passage", lang: "zh" }, ...parts, points.slice(done).join(""));
}
