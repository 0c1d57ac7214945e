// Sorting and filtering for every <table data-sortable>. Without scripts, it is a plain table.
//
//   <table data-filter="Filter these files">  adds a filter box with that label
//   <table data-rows="50">                    shows that many rows, and more on request
//   <th data-sort="ascending">                the first direction; a .number column descends first
//   <th data-sort="none">                     does not sort
//   <td data-value="0.4321">                  sorts by this, and not by its text
//
// The box and the button go around the table's .scroll frame, if it has one.
(() => {
  "use strict";
  const words = new Intl.Collator(undefined, { numeric: true });
  const enhanced = new WeakSet();
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function keyOf(cell) {
    const text = cell?.dataset.value ?? cell?.textContent.trim() ?? "";
    return { text, number: text ? Number(text.replace(/[,%<>]/g, "")) : NaN };
  }

  // Empty cells come last, and words such as "undefined" after numbers, in either direction.
  function compare(a, b, sign) {
    const kind = (key) => (key.text === "") + Number.isNaN(key.number);
    return kind(a) - kind(b) || sign * (kind(a) ? words.compare(a.text, b.text) : a.number - b.number);
  }

  function enhance(table) {
    const body = table.tBodies[0], frame = table.closest(".scroll") ?? table;
    const original = [...body.rows], step = Number(table.dataset.rows) || Infinity;
    const box = make("input", { type: "search", placeholder: table.dataset.filter, ariaLabel: table.dataset.filter });
    const status = make("span", { className: "hint", role: "status" });
    const more = make("button", { type: "button", className: "more", textContent: "Show more" });
    let rows = original, limit = step;

    function show() {
      const terms = box.value.toLowerCase().split(/\s+/);
      let found = 0;
      for (const row of rows) {
        const text = row.textContent.toLowerCase();
        row.hidden = !terms.every((term) => text.includes(term)) || ++found > limit;
      }
      more.hidden = found <= limit;
      status.textContent = box.value ? `${found.toLocaleString("en")} of ${rows.length.toLocaleString("en")}` : "";
    }

    function sortBy(header) {
      const first = header.dataset.sort ?? (header.matches(".number") ? "descending" : "ascending");
      const order = { ascending: "descending", descending: "ascending" }[header.ariaSort] ?? first;
      for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
      header.ariaSort = order;
      rows = original
        .map((row) => ({ row, ...keyOf(row.cells[header.cellIndex]) }))
        .sort((a, b) => compare(a, b, order === "ascending" ? 1 : -1))
        .map(({ row }) => row);
      for (const row of rows) body.append(row);
      show();
    }

    for (const header of table.tHead.rows[0].cells) {
      if (header.dataset.sort === "none" || !header.textContent.trim()) continue;
      const button = make("button", { type: "button", className: "sort", onclick: () => sortBy(header) });
      button.append(...header.childNodes);
      header.append(button);
    }
    box.addEventListener("input", () => { limit = step; show(); });
    more.addEventListener("click", () => { limit *= 4; show(); });
    if (table.dataset.filter) {
      const tools = make("div", { className: "filter" });
      tools.append(box, status);
      frame.before(tools);
    }
    if (step < original.length) frame.after(more);
    show();
  }

  function enhanceAll() {
    for (const table of document.querySelectorAll("table[data-sortable]")) {
      if (!enhanced.has(table) && table.tHead && table.tBodies[0]) enhance(table);
      enhanced.add(table);
    }
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", enhanceAll);
  else enhanceAll();
  document.addEventListener("faultcast:replaced", enhanceAll);
})();
