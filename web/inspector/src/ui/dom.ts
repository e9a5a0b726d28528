// Builds elements. Every string passes through `printable`, and only ever becomes a text node or an attribute's value.

export type Child = Node | string | null | undefined | false;
type Attributes = Record<string, string | number | boolean | undefined>;

const controls = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\u200b\u2060-\u206f\ufeff\ufff9-\ufffb]/gu;

/** Spells out the characters that could hide or reorder text, as the report does. */
export function printable(text: string): string {
  return text.replace(controls, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x80 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren(
    ...children.flatMap((child) => (!child ? [] : typeof child === 'string' ? printable(child) : child)),
  );
  return element;
}

export function setAttributes<E extends Element>(element: E, attributes: Attributes): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, printable(String(value)));
    }
  }
  return element;
}

/** A string in place of the attributes is the class. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: string | Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const all = typeof attributes === 'string' ? {class: attributes || undefined} : attributes;
  return fill(setAttributes(document.createElement(tag), all), ...children);
}

export function button(attributes: string | Attributes, act: () => void, ...children: Child[]): HTMLButtonElement {
  const element = h('button', attributes, ...children);
  element.addEventListener('click', act);
  return element;
}

/** The page's policy forbids style attributes, but not this. */
export function styled<E extends HTMLElement>(element: E, properties: Record<string, string | number>): E {
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(name, String(value));
  }
  return element;
}

/** Terms without a value are left out. */
export function definitions(entries: [string, Child][]): HTMLElement {
  return h('dl', '', ...entries.flatMap(([term, value]) => (value ? [h('dt', '', term), h('dd', '', value)] : [])));
}
