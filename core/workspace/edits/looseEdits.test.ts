// Each folder holds an input, an edit, and the expected output or a part of the refusal.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits } from './applyEdits';

const FOLDER = new URL('../../../test/fixtures/edits/', import.meta.url);

test.each(readdirSync(FOLDER))('%s', async (name) => {
  const place = (file: string) => new URL(`${name}/${file}`, FOLDER);
  const read = (file: string) => readFileSync(place(file), 'utf8');
  const edited = applyEdits(read('input'), [JSON.parse(read('edit.json'))]);
  if (existsSync(place('refusal'))) await expect(edited).rejects.toThrow(read('refusal'));
  else expect((await edited).text).toBe(read('expected'));
});

test('a block sent at another depth, or in another unit, is put at the right levels', async () => {
  const unit = fc.constantFrom('\t', '  ', '    ');
  const steps = fc.array(fc.constantFrom(-1, 0, 1), { maxLength: 5 });
  const levelsFrom = (start: number[], more: number[]) => {
    const levels = [...start];
    for (const step of more) levels.push(Math.max(0, levels.at(-1) + step));
    return levels;
  };
  const block = (levels: number[], word: string, indent: string, depth: number) =>
    levels.map((level, line) => `${indent.repeat(depth + level)}${line < 2 ? 'kept' : word}${line}()`).join('\n');
  await fc.assert(
    fc.asyncProperty(unit, unit, fc.nat(2), steps, steps, async (real, sent, depth, before, after) => {
      const [old, changed] = [levelsFrom([0, 1], before), levelsFrom([0, 1], after)];
      const file = (levels: number[], word: string) => `top\n${real}a\n${block(levels, word, real, 2)}\nend\n`;
      const edit = {
        old_text: `${block(old, 'old', sent, depth)}\n`,
        new_text: `${block(changed, 'new', sent, depth)}\n`,
      };
      // That is an exact match, from inside the first line's indent.
      fc.pre(!file(old, 'old').includes(edit.old_text));
      expect((await applyEdits(file(old, 'old'), [edit])).text).toBe(file(changed, 'new'));
    }),
    { seed: 3, numRuns: 400 },
  );
});
