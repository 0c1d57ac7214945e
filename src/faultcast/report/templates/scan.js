// The treemap of a scan. It draws only what is large enough to see, so its cost is set by the
// room on the page and not by the number of files.
(() => {
  "use strict";
  const SMALLEST_TILE = 70; // square pixels; smaller neighbours are drawn as one
  const TILES_IN_BATCH = 12;
  const SMALLEST_FOLDER = 1200; // a smaller one is not opened
  const TITLE = 17, PADDING = 3, LETTER = 6.5; // pixels
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

  const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
  const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
  const percent = (share) => (share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`);

  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  }

  const breakable = (text) => text.split(/(?<=[/.])/).flatMap((part) => [part, make("wbr")]);

  // Files have a rank, and folders have children. A folder's chance is the mean over its lines.
  function group(name, children) {
    children.sort((a, b) => b.area - a.area);
    const area = sum(children, (child) => child.area);
    return {
      name, children, area,
      lines: sum(children, (child) => child.lines),
      files: sum(children, (child) => child.files),
      chance: sum(children, (child) => child.chance * child.area) / area,
      riskiest: children.map((child) => child.riskiest).reduce((a, b) => (b.rank < a.rank ? b : a)),
    };
  }

  function treeOf(folders) {
    const empty = () => ({ inner: new Map(), files: [] }), top = empty();
    for (const [path, files] of folders) {
      let folder = top;
      for (const name of path ? path.split("/") : []) {
        if (!folder.inner.has(name)) folder.inner.set(name, empty());
        folder = folder.inner.get(name);
      }
      for (const [name, lines, chance, rank] of files) {
        const file = { name, lines, chance, rank, folder: path && `${path}/`, area: lines || 1, files: 1 };
        folder.files.push((file.riskiest = file));
      }
    }
    return (function finish(name, folder) {
      while (folder.inner.size === 1 && !folder.files.length) { // a chain of folders is one
        const [[only, inner]] = folder.inner;
        [name, folder] = [`${name}${only}/`, inner];
      }
      const node = group(name, [...folder.files, ...[...folder.inner].map(([key, inner]) => finish(`${key}/`, inner))]);
      for (const child of node.children) child.parent = node;
      return node;
    })("", top);
  }

  // Bruls, Huizing and van Wijk (2000), "Squarified Treemaps".
  function* squarify(nodes, { x, y, width, height }) {
    const scale = (width * height) / sum(nodes, (node) => node.area);
    for (let start = 0, end; start < nodes.length; start = end) {
      const isColumn = width >= height, side = isColumn ? height : width;
      let area = 0, largest = 0, smallest = Infinity, worst = Infinity;
      for (end = start; end < nodes.length; end++) {
        const next = nodes[end].area * scale, depthSquared = ((area + next) / side) ** 2;
        [largest, smallest] = [Math.max(largest, next), Math.min(smallest, next)];
        const ratio = Math.max(largest / depthSquared, depthSquared / smallest);
        if (ratio > worst) break;
        [area, worst] = [area + next, ratio];
      }
      const depth = area / side;
      let offset = 0;
      for (const node of nodes.slice(start, end)) {
        const length = (node.area * scale) / depth;
        yield [node, isColumn ? { x, y: y + offset, width: depth, height: length } : { x: x + offset, y, width: length, height: depth }];
        offset += length;
      }
      if (isColumn) [x, width] = [x + depth, width - depth];
      else [y, height] = [y + depth, height - depth];
    }
  }

  // A folder's children, with the small ones in batches. The largest always stays apart.
  function visible(folder, box) {
    const least = (SMALLEST_TILE * folder.area) / (box.width * box.height);
    const cut = folder.children.findIndex((child, index) => index > 0 && child.area < least);
    if (cut < 0 || folder.children.length - cut < 3) return folder.children;
    const batches = [[]];
    let area = 0;
    for (const child of folder.children.slice(cut)) {
      if (area > TILES_IN_BATCH * least) {
        batches.push([]);
        area = 0;
      }
      batches.at(-1).push(child);
      area += child.area;
    }
    return folder.children.slice(0, cut).concat(batches.map((batch) => {
      if (batch.length === 1) return batch[0];
      const node = group("", batch);
      return Object.assign(node, { name: count(node.files, "small file"), parent: folder, isBatch: true });
    }));
  }

  // Tiles as [node, box, kind]. An open folder has an outline, and a title if there is room.
  function* tilesOf(folder, box) {
    for (const [node, cell] of squarify(visible(folder, box), box)) {
      const { x, y, width, height } = cell;
      if (!node.children) yield [node, cell, "file"];
      else if (node.isBatch || width * height < SMALLEST_FOLDER || Math.min(width, height) < 16) yield [node, cell, "many"];
      else {
        const hasTitle = width > 56 && height > 52, top = hasTitle ? TITLE : PADDING;
        yield [node, cell, "outline"];
        if (hasTitle) yield [node, { x: x + PADDING, y: y + 1, width: width - 2 * PADDING, height: TITLE - 1 }, "folder"];
        yield* tilesOf(node, { x: x + PADDING, y: y + top, width: width - 2 * PADDING, height: height - top - PADDING });
      }
    }
  }

  const trail = (node) => (node.parent ? [...trail(node.parent), node] : [node]);
  const pathOf = (node) => trail(node).filter((each) => !each.isBatch || each === node).map((each) => each.name).join("");

  // A file can spare its ending, and a chain of folders its middle.
  function shortened(name, room) {
    return name.length <= room ? name : name.replace(/(?<=.)\.\w+$/, "").replace(/\/.+\/(?=.)/, "/…/");
  }

  function summary(node) {
    if (!node.children) return `${percent(node.chance)} chance of a fix, ${count(node.lines, "line")}`;
    return `${count(node.files, "file")}, ${count(node.lines, "line")}. Riskiest: ${node.riskiest.name}, ${percent(node.riskiest.chance)}`;
  }

  // The tile that an arrow key leads to: the nearest ahead, and best one that is straight ahead.
  function neighbour(tiles, from, [dx, dy]) {
    const spans = ({ x, y, width, height }) => {
      const [along, across] = dx ? [[x, x + width], [y, y + height]] : [[y, y + height], [x, x + width]];
      return [dx + dy > 0 ? along : [-along[1], -along[0]], across];
    };
    const [[, front], [low, high]] = spans(tiles.get(from).box);
    let best = from, least = Infinity;
    for (const [tile, { box }] of tiles) {
      const [[back], [otherLow, otherHigh]] = spans(box);
      const aside = Math.max(0, otherLow - high + 2, low - otherHigh + 2);
      const distance = back - front + 10 * aside + Math.abs(otherLow - low) / 1000;
      if (back > front - 1 && tile !== from && distance < least) [best, least] = [tile, distance];
    }
    return best;
  }

  function start(atlas) {
    const { steps, folders, details } = JSON.parse(atlas.querySelector("script").textContent);
    if (!folders.length) return;
    const [map, crumbs, panel, tip] = [".map", "nav", "aside", ".tip"].map((part) => atlas.querySelector(part));
    const level = (node) => steps.findLastIndex((step) => node.chance >= step), shade = (node) => `shade-${level(node)}`;
    const root = treeOf(folders), tiles = new Map();
    let folder = root, picked = root.riskiest;

    function tileFor([node, box, kind]) {
      const left = Math.round(box.x), top = Math.round(box.y), inset = kind === "outline" ? 1 : 0;
      const width = Math.round(box.x + box.width) - left - 1, height = Math.round(box.y + box.height) - top - 1;
      const tile = make(inset ? "div" : "button", kind);
      tile.style.cssText = `left:${left}px;top:${top}px;width:${Math.max(width, 1)}px;height:${Math.max(height, 1)}px`;
      if (inset) return tile;
      Object.assign(tile, { type: "button", tabIndex: -1, ariaLabel: `${pathOf(node)}: ${summary(node)}` });
      tiles.set(tile, { node, box });
      if (kind !== "folder") tile.classList.add(shade(node));
      if (width > 96 && height > 56) tile.classList.add("roomy");
      if (kind === "folder") tile.append(make("b", "", shortened(node.name, width / LETTER)));
      else if (!node.isBatch && width > 44 && height > 18) tile.append(make("b", "", shortened(node.name, (width - 8) / LETTER)));
      if (kind === "many" && level(node.riskiest) > Math.max(level(node), 3)) tile.append(make("i", shade(node.riskiest)));
      if (kind === "file" && width > 44 && height > 33) tile.append(make("span", "", percent(node.chance)));
      return tile;
    }

    function draw() {
      const hadFocus = atlas.contains(document.activeElement);
      tiles.clear();
      tip.hidden = true;
      map.replaceChildren(...Array.from(tilesOf(folder, { x: 0, y: 0, width: map.clientWidth + 1, height: map.clientHeight + 1 }), tileFor));
      crumbs.replaceChildren(...trail(folder).flatMap((node) => {
        const name = node.name.replace(/\/$/, "") || "All files";
        if (node === folder) return [name];
        return [Object.assign(make("button", "", name), { type: "button", onclick: () => enter(node) }), " › "];
      }));
      const first = mark() ?? tiles.keys().next().value;
      first.tabIndex = 0;
      if (hadFocus) first.focus({ preventScroll: true });
    }

    function mark() {
      for (const [tile, { node }] of tiles) tile.ariaCurrent = node.riskiest === picked && !tile.matches(".folder") ? "true" : null;
      return map.querySelector("[aria-current]");
    }

    function enter(node) {
      [folder, picked] = [node, node.riskiest];
      draw();
      explain();
    }

    function explain() {
      const { reasons = [], planned = 0, places = [] } = details[picked.rank - 1] ?? {};
      const list = (title, items) => (items.length ? [make("h4", "", title), make("ul", "", ...items.map((item) => make("li", "", ...item)))] : []);
      const standing = make("span", "", "chance of a fix in 180 days", make("br"), make("span", "muted", `No. ${picked.rank.toLocaleString("en")} of ${count(root.files, "file")}`));
      panel.replaceChildren(
        make("p", "muted", ...breakable(picked.folder)),
        make("h3", "", ...breakable(picked.name)),
        make("p", "odds", make("span", `chance ${shade(picked)}`, percent(picked.chance)), standing),
        ...list("Why", reasons.length ? reasons.map(breakable) : [[count(picked.lines, "line")]]),
        ...list(
          places.length < planned ? `In the plan (${places.length} of ${planned})` : "In the plan",
          places.map(([name, from, to]) => [make("code", "", ...breakable(name)), " ", make("span", "muted nowrap", `${from}–${to}`)]),
        ),
      );
    }

    function showTip(tile) {
      const node = tiles.get(tile)?.node;
      tip.hidden = !node;
      if (!node) return;
      tip.replaceChildren(make("b", "", pathOf(node)), make("span", "", summary(node)));
      const x = map.offsetLeft + tile.offsetLeft + (tile.offsetWidth - tip.offsetWidth) / 2;
      tip.style.left = `${Math.max(4, Math.min(x, atlas.clientWidth - tip.offsetWidth - 4))}px`;
      tip.style.top = `${map.offsetTop + tile.offsetTop - tip.offsetHeight - 6}px`;
    }

    map.addEventListener("click", ({ target }) => {
      const node = tiles.get(target.closest("button"))?.node;
      if (node?.children) enter(node);
      else if (node) {
        picked = node;
        mark();
        explain();
      }
    });
    map.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key in ARROWS) neighbour(tiles, event.target, ARROWS[event.key]).focus();
      else if (event.key === "Escape" && folder.parent) enter(folder.parent);
      else if (event.key === "Escape") tip.hidden = true;
      else return;
      event.preventDefault();
    });
    map.addEventListener("focusin", ({ target }) => { // the map is one stop for the Tab key
      for (const tile of map.querySelectorAll('[tabindex="0"]')) tile.tabIndex = -1;
      target.tabIndex = 0;
      if (target.matches(":focus-visible")) showTip(target);
    });
    map.addEventListener("pointerover", ({ target }) => showTip(target.closest("button")));
    for (const type of ["pointerleave", "focusout"]) map.addEventListener(type, () => (tip.hidden = true));

    atlas.hidden = false;
    explain();
    new ResizeObserver(() => map.clientWidth && draw()).observe(map);
  }

  function startAll() {
    for (const atlas of document.querySelectorAll("[data-treemap]")) start(atlas);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", startAll);
  else startAll();
})();
