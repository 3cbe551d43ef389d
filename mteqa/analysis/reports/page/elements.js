"use strict";
// Children that are strings become text nodes, so nothing from the data is ever read as HTML.

const DATA = JSON.parse(document.getElementById("data").textContent);
const MAIN = document.querySelector("main");

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function badge(outcome) {
  return el("span", { class: `badge ${outcome}` }, outcome === "lucky" ? "right by luck" : outcome);
}

function header(names) {
  return el("thead", {}, el("tr", {}, names.map((name) => el("th", {}, name))));
}

function faint(...children) {
  return el("p", { class: "faint" }, ...children);
}

function dot(color) {
  return el("span", { class: "dot", style: `background:${color || "transparent"}` });
}

// `terms` is a list of [term, meaning].
function glossary(terms) {
  const entries = terms.flatMap(([term, meaning]) => [el("dt", {}, term), el("dd", {}, meaning)]);
  return terms.length > 0 && el("details", { class: "glossary", open: true },
    el("summary", {}, el("h2", {}, "What the terms mean")), el("dl", {}, entries));
}
