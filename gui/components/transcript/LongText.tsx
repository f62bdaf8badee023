import { memo, type ReactNode, useState } from 'react';
import { plural } from '../../../core/base/text';
import { firstLines, lastLines } from '../../text/excerpts';
import { highlight } from '../../text/highlight';
import { Button } from '../controls';

/** More than this takes longer than a frame to parse, colour or lay out. */
export const LONG_TEXT = 12_000;
const START_CHARACTERS = 4_000;
const END_LINES = 12;

/** Text of any size at a bounded cost: of a long one, the start and the end, until the user asks for all. */
export function LongText({ text, language }: { text: string; language?: string }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (text.length <= LONG_TEXT) return <Coloured text={text} language={language} />;
  if (showsAll) return text;
  const start = firstLines(text, START_CHARACTERS);
  const end = lastLines(text, END_LINES);
  return (
    <>
      <Coloured text={start} language={language} />
      <span className="left-out">
        <Button look="link" action={() => setShowsAll(true)}>
          Show {plural(text.length - start.length - end.length, 'more character')}
        </Button>
      </span>
      {end}
    </>
  );
}

const Coloured = memo(function Coloured({ text, language }: { text: string; language?: string }): ReactNode {
  return language ? highlight(text, language) : text;
});
