// Turning a web page into Markdown. It is loaded with the first page.
import Turndown from 'turndown';

const NOISE = ['script', 'style', 'noscript', 'template', 'iframe', 'svg', 'nav'];

/** Links become whole addresses, so that the model can fetch them. An image becomes its description. */
export function toMarkdown(html: string, base: URL): string {
  const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
  // Nobody renders the result, and backslashes would spoil names that the model copies into code.
  turndown.escape = (text) => text;
  return turndown
    .remove((node) => NOISE.includes(node.nodeName.toLowerCase()))
    .addRule('code', {
      filter: 'pre',
      replacement(_, node) {
        const code = codeIn(node).replace(/\n+$/, '');
        const fence = '`'.repeat(Math.max(2, ...(code.match(/^`+/gm) ?? []).map(({ length }) => length)) + 1);
        const language = /(?:lang|language)-([\w+#-]+)/.exec(node.outerHTML.slice(0, 300))?.[1] ?? '';
        return `\n\n${fence}${language}\n${code}\n${fence}\n\n`;
      },
    })
    .addRule('image', { filter: 'img', replacement: (_, node) => node.getAttribute('alt') ?? '' })
    .addRule('cell', { filter: ['td', 'th'], replacement: (content) => `| ${content.trim().replace(/\s+/g, ' ')} ` })
    .addRule('row', { filter: 'tr', replacement: (content) => `\n${content}|\n` })
    .addRule('link', {
      filter: 'a',
      replacement(content, node) {
        const href = node.getAttribute('href') ?? '#';
        const target = !href.startsWith('#') && URL.canParse(href, base.href) ? new URL(href, base) : undefined;
        return content.trim() && target?.protocol.startsWith('http') ? `[${content.trim()}](${target.href})` : content;
      },
    })
    .turndown(html);
}

/** Highlighters put each line in an element of its own, with or without a line break between them. */
function codeIn(node: Node): string {
  if (node.nodeName === 'BR') return '\n';
  if (node.nodeName === '#text') return node.nodeValue ?? '';
  if (node.nodeName === 'BUTTON') return '';
  const text = Array.from(node.childNodes, codeIn).join('');
  const isLine = ['DIV', 'P', 'LI', 'TR'].includes(node.nodeName) && !node.nextSibling?.nodeValue?.startsWith('\n');
  return isLine && !text.endsWith('\n') ? `${text}\n` : text;
}
