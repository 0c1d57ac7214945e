// Comforts for the web app, which works without them.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
const asPage = { headers: { Accept: "text/html" } };

function complain(message) {
  Object.assign(document.getElementById("alert"), { textContent: message, hidden: false }).focus();
}

for (const time of all("time")) {
  const date = new Date(time.dateTime);
  if (date.getTime()) time.textContent = date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

all(".contents ~ section > h2").forEach((heading, index) => {
  heading.parentNode.id ||= `part-${index + 1}`;
  const link = { href: `#${heading.parentNode.id}`, textContent: heading.textContent };
  document.querySelector(".contents").append(Object.assign(document.createElement("a"), link));
});

// A server that refuses a body halfway would leave the browser with only a broken connection.
for (const input of all("[data-megabytes]")) {
  const most = input.dataset.megabytes;
  input.addEventListener("change", () => {
    const fits = !(input.files[0]?.size > most * 2 ** 20);
    input.setCustomValidity(fits ? "" : `This is larger than ${most} MB. Split it, or compress it.`);
    input.reportValidity();
  });
}

// data-when="SELECTOR" shows a part of a form, and sends its fields, only while that matches.
function reveal() {
  for (const part of all("[data-when]"))
    part.hidden = part.disabled = !part.closest("form").querySelector(part.dataset.when);
}
document.addEventListener("change", reveal);
// A wrong value in a folded part could not be pointed at.
document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
addEventListener("pageshow", () => {
  reveal();
  for (const form of all("form[aria-busy]")) form.removeAttribute("aria-busy");
});

function show(page) {
  document.title = page.title;
  document.querySelector("main").replaceWith(page.querySelector("main"));
  document.dispatchEvent(new Event("faultcast:replaced"));
  Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus();
}

// A new page would forget the chosen file, so a refusal is shown on this one.
async function sendInPlace(form) {
  try {
    const response = await fetch(form.action, { ...asPage, method: "POST", body: new FormData(form) });
    if (response.redirected) return location.assign(response.url);
    const answer = await parse(response);
    if (response.ok) return show(answer);
    complain(answer.querySelector("[role=alert]").textContent);
  } catch {
    complain("The server did not answer. Check that it is running, and try again.");
  }
  form.removeAttribute("aria-busy");
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  form.ariaBusy = "true";
  if ("keepsFile" in form.dataset) {
    event.preventDefault();
    sendInPlace(form);
  }
});

// What is marked data-live follows the server. Once it is live no more, the page loads again.
async function follow() {
  const parts = all("[data-live]");
  if (!parts.length) return;
  const response = document.hidden ? null : await fetch(location.href, asPage).catch(() => null);
  if (response && response.status < 500) {
    const fresh = await parse(response);
    for (const part of parts) {
      const update = fresh.getElementById(part.id);
      if (!update?.matches("[data-live]")) return location.reload();
      part.className = update.className;
      if (part.innerHTML !== update.innerHTML) part.replaceChildren(...update.childNodes);
    }
  }
  setTimeout(follow, 1000);
}
setTimeout(follow, 1000);
reveal();
