// The buttons above a text box, which write its Markdown.
import { createElement, createIconButton } from "./dom.js";

const INLINE_MARKS = { bold: ["**", "**"], italic: ["*", "*"], link: ["[", "](https://)"] };
const LINE_PREFIXES = { bullet: "- ", heading: "## " };
const BUTTONS = [
  ["bold", "format_bold", "Bold"],
  ["italic", "format_italic", "Italic"],
  ["link", "link", "Link"],
  ["bullet", "format_list_bulleted", "Bullets"],
  ["heading", "title", "Heading"],
];

export function addFormattingToolbar(box) {
  const area = box.querySelector("textarea");
  // Unlike setting the value, this can be undone with Ctrl+Z.
  const insertText = (text) => document.execCommand("insertText", false, text);

  function wrapSelection(open, close) {
    const selected = area.value.slice(area.selectionStart, area.selectionEnd);
    const words = selected.trim(); // Markdown allows no space inside its marks.
    const start = area.selectionStart + selected.indexOf(words);
    area.setSelectionRange(start, start + words.length);
    insertText(open + words + close);
    const isLink = words && close.endsWith(")");
    const caret = isLink ? area.selectionEnd - 1 : area.selectionEnd - (words ? 0 : close.length);
    area.setSelectionRange(caret, caret);
  }

  function togglePrefix(mark) {
    const start = area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;
    const end = `${area.value}\n`.indexOf("\n", area.selectionEnd);
    const lines = area.value.slice(start, end).split("\n");
    const marked = lines.every((line) => line.startsWith(mark));
    area.setSelectionRange(start, end);
    insertText(lines.map((line) => (marked ? "" : mark) + line.replace(/^(- |#+ )/, "")).join("\n"));
  }

  const buttons = BUTTONS.map(([format, icon, label]) =>
    createIconButton(icon, label, () => {
      area.focus();
      if (format in INLINE_MARKS) wrapSelection(...INLINE_MARKS[format]);
      else togglePrefix(LINE_PREFIXES[format]);
    }),
  );
  box.prepend(createElement("div", { className: "buttons", role: "group", "aria-label": "Formatting" }, ...buttons));
}
