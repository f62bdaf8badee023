import { expect, test } from 'vitest';
import { Printout } from './printout';

test.for([
  ['a progress bar', 'start\n1%\r50%\r100%\ndone', 'start\n100%\ndone'],
  ['a bar that ends on a return', '1%\r2%\r', '2%'],
  ['Windows line endings', 'a\r\nb\r\r\n\r\nc', 'a\nb\n\nc'],
  ['colours', '\x1b[31mred\x1b[0m\n\x1b[1mbold', 'red\nbold'],
])('%s comes out plain, wherever the output is split', ([, printed, expected]) => {
  for (let at = 0; at <= printed.length; at++) {
    const printout = new Printout(100);
    printout.add(printed.slice(0, at));
    printout.add(printed.slice(at));
    expect(printout.take()).toBe(expected);
  }
});

test('a bar is held back from the live view until its line ends, and plain dots are not', () => {
  const printout = new Printout(100);
  const shown = ['..', '\n\r1%', '\r2', '%', '\n'].map((text) => {
    printout.add(text);
    return printout.takeLines();
  });
  expect(shown).toEqual(['..', '\n', '', '', '2%\n']);
});

test('leaving the middle out splits no character', () => {
  const printout = new Printout(10);
  printout.add('😀'.repeat(100));
  expect(printout.take()).toBe('😀😀\n[192 characters left out]\n😀😀');
});
