// Taking things out of the page.

function download(name, type, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
}

function asCsv(rows) {
  // An apostrophe keeps a spreadsheet from running a name as a formula.
  const quoted = (cell) => `"${cell.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  return "\ufeff" + rows.map((row) => row.map(quoted).join(",") + "\r\n").join("");
}
