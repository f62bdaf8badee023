// What is changed in parsed Markdown before it is drawn.
import type { ExtraProps, Options } from 'react-markdown';
import { FILE_ENDINGS } from '../../core/base/text';

const REFERENCE = new RegExp(String.raw`^(/?(?:[\w@.-]+/)*[\w.-]+\.(?:${FILE_ENDINGS}))(?::(\d+)(?:[:-]\d+)?)?$`);
const LINKED = /^(?![/\\]{2})([^:#?]+)(?::(\d+)(?:[:-]\d+)?|#L(\d+).*|[#?].*)?$/;
const LONGEST_PATH = 260;

type Element = NonNullable<ExtraProps['node']>;
type Parent = Pick<Element, 'children'>;

const LINE_BREAK = /^<br\s*\/?>$/i;

/** By default each block would number its footnotes from 1, and list them at its own end. */
export const FOOTNOTES_IN_PLACE: Options['remarkRehypeOptions'] = {
  handlers: {
    footnoteReference: (_state, { label }) => footnoteMark(label),
    footnoteDefinition(state, node) {
      if (node.children.length === 0) return undefined;
      return element('div', [footnoteMark(node.label), element('div', state.all(node))], 'footnote');
    },
  },
};

function footnoteMark(label: string): Element {
  return element('sup', [{ type: 'text', value: `[${label}]` }]);
}

function element(tagName: string, children: Element['children'], className?: string): Element {
  return { type: 'element', tagName, properties: className ? { className: [className] } : {}, children };
}

/** A plugin. A table's cell has no other way to break a line, so there `<br>` is one. All other HTML stays text. */
export function breaksInTables(): (tree: Parent) => void {
  function visit({ children }: Parent, inTable: boolean): void {
    for (const [index, child] of children.entries()) {
      if (child.type === 'element') visit(child, inTable || child.tagName === 'table');
      else if (inTable && child.type === 'raw' && LINE_BREAK.test(child.value)) children[index] = element('br', []);
    }
  }
  return (tree) => visit(tree, false);
}

/** A plugin, for a block that carries on the list of the block before it. */
export function carryOnList(firstItem: number | undefined): (tree: Parent) => void {
  return ({ children }) => {
    const list = children.find((child) => child.type === 'element');
    if (firstItem === undefined || !list) return;
    list.properties.className = ['carried-on'];
    if (list.tagName === 'ol') list.properties.start = firstItem;
  };
}

/** The file, and perhaps the line, that a piece of inline code names. */
export function fileReference(code: string): { path: string; line?: number } | undefined {
  const [, path, line] = (code.length <= LONGEST_PATH && REFERENCE.exec(code)) || [];
  return path ? { path, line: Number(line) || undefined } : undefined;
}

/** The file, and perhaps the line, that a link's address names. One with a scheme or a host names none. */
export function linkedFile(address: string): { path: string; line?: number } | undefined {
  const [, path, afterColon, afterHash] = (address.length <= LONGEST_PATH && LINKED.exec(decoded(address))) || [];
  return path ? { path, line: Number(afterColon ?? afterHash) || undefined } : undefined;
}

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    // A "%" that begins no escape is part of the name.
    return address;
  }
}
