/**
 * Adds a link to the page that saves the capture.
 * @param {Uint8Array} bytes
 * @param {string} name
 */
export function offerCapture(bytes, name) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = name;
  link.textContent = `Save ${name}`;
  document.body.appendChild(document.createElement('p')).append(link);
}
