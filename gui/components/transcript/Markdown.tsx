import { Component, memo, type ReactNode, useMemo, useState } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { type Block, BlockSplitter, leadingCode } from '../../text/blocks';
import { type Definitions, definitionsFor } from '../../text/definitions';
import { firstLines } from '../../text/excerpts';
import { breaksInTables, carryOnList, FOOTNOTES_IN_PLACE } from '../../text/markdownTree';
import { CodeBlock } from './CodeBlock';
import { LONG_TEXT, LongText } from './LongText';
import { InlineCode, Link } from './links';

const PLUGINS = [remarkGfm];
const BLOCKS_IN_GROUP = 40;
/** A block that cannot be split, such as a table, is parsed up to here once it has stopped growing. */
const LONGEST_FINISHED = 50_000;

/** `Link` judges every address. The default would take `a.ts:12` for an unknown scheme, and drop it. */
const keepAddress = (address: string): string => address;

const COMPONENTS: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  // Loading an image would tell its server whatever the model put in the address.
  img: ({ src, alt }) => <Link href={src}>{alt ? `Image: ${alt}` : 'Image'}</Link>,
  pre: NestedCode,
  code: InlineCode,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
};

/** A model's text. HTML in it stays text. A delta parses only the last block, and any that use a label it defines. */
export const Markdown = memo(function Markdown({ text, growing }: { text: string; growing?: boolean }): ReactNode {
  const [splitter] = useState(() => new BlockSplitter());
  const { blocks, definitions } = splitter.split(text);
  const groups: ReactNode[] = [];
  for (let at = 0; at < blocks.length; at += BLOCKS_IN_GROUP) {
    const end = at + BLOCKS_IN_GROUP;
    groups.push(
      <Group
        key={at}
        blocks={blocks.slice(at, end)}
        definitions={definitions}
        growing={growing && end >= blocks.length}
      />,
    );
  }
  return <div className="markdown">{groups}</div>;
});

interface Context {
  definitions: Definitions;
  growing?: boolean;
}

/** In a very long reply, React and the browser both skip a finished group as one. */
const Group = memo(
  function Group({ blocks, definitions, growing }: Context & { blocks: Block[] }): ReactNode {
    return (
      <div className={blocks.length === BLOCKS_IN_GROUP ? 'blocks full' : 'blocks'}>
        {blocks.map((block) => (
          <BlockView
            key={block.start}
            {...block}
            definitions={definitions}
            growing={growing && block === blocks.at(-1)}
          />
        ))}
      </div>
    );
  },
  (before, after) =>
    before.blocks.at(-1) === after.blocks.at(-1) &&
    before.definitions === after.definitions &&
    before.growing === after.growing,
);

const BlockView = memo(function BlockView({ text, firstItem, definitions, growing }: Block & Context): ReactNode {
  const fenced = useMemo(() => leadingCode(text), [text]);
  const prose = fenced ? fenced.rest : text;
  const parsed = partToParse(prose, growing);
  return (
    <>
      {fenced && <CodeBlock code={fenced.code} language={fenced.language} />}
      <Prose text={parsed} defined={definitionsFor(parsed, definitions)} firstItem={firstItem} />
      {parsed.length < prose.length && (
        <p className="unparsed">
          <LongText text={prose.slice(parsed.length)} />
        </p>
      )}
    </>
  );
});

/** Past the limit this part no longer changes, so it is not parsed again. */
function partToParse(prose: string, growing: boolean | undefined): string {
  return prose.length <= (growing ? LONG_TEXT : LONGEST_FINISHED) ? prose : firstLines(prose, LONG_TEXT);
}

interface ProseProps {
  text: string;
  /** The definitions that the text uses. */
  defined: string;
  firstItem?: number;
}

const Prose = memo(function Prose({ text, defined, firstItem }: ProseProps): ReactNode {
  return (
    <PlainOnError text={text}>
      <ReactMarkdown
        remarkPlugins={PLUGINS}
        remarkRehypeOptions={FOOTNOTES_IN_PLACE}
        rehypePlugins={[breaksInTables, [carryOnList, firstItem]]}
        urlTransform={keepAddress}
        components={COMPONENTS}
      >
        {defined + text}
      </ReactMarkdown>
    </PlainOnError>
  );
});

/** Code that is indented, or inside a list or a quote. */
function NestedCode({ node }: ExtraProps): ReactNode {
  const element = node?.children[0];
  if (element?.type !== 'element') return null;
  const code = element.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
  const language = /language-(.+)/.exec(String(element.properties.className))?.[1];
  return <CodeBlock code={code.replace(/\n$/, '')} language={language} />;
}

/** Very deep nesting overflows the parser's stack. That must not take the sidebar down. */
class PlainOnError extends Component<{ text: string; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return this.state.failed ? <pre>{this.props.text}</pre> : this.props.children;
  }
}
