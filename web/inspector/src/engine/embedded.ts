// The captures that `gpulap view` appends to the page: see src/cli/view/page.c.
import type {Source} from './types';

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return bytes;
}

/** None for the bare page. It takes them out of the document, so ask once. */
export async function embeddedSources(): Promise<Source[]> {
  if (document.readyState === 'loading') {
    await new Promise((resolve) => document.addEventListener('DOMContentLoaded', resolve));
  }
  return Array.from(document.querySelectorAll<HTMLElement>('[data-capture]'), (element) => {
    element.remove();
    // A page that was cut short ends in the middle of a group of four. What is left opens as a truncated capture.
    const pieces = Array.from(element.children, ({textContent}) =>
      new Blob([decode(textContent.slice(0, textContent.length - (textContent.length % 4)))]));
    return {name: new TextDecoder().decode(decode(element.dataset.capture ?? '')), data: new Blob(pieces)};
  });
}
