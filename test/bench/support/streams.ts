// A write of big.py, as the deltas of a chat completion.
import type { Reply } from '../../support/scriptedModel';

export const MB = 1_000_000;

export function writeDeltas(content: string, size: number): object[] {
  const pieces = JSON.stringify({ path: 'big.py', content }).match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [];
  return [
    { tool_calls: [{ index: 0, id: 'c1', type: 'function', function: { name: 'write_file', arguments: '' } }] },
    ...pieces.map((piece) => ({ tool_calls: [{ index: 0, function: { arguments: piece } }] })),
  ];
}

/** Far faster than a model writes, yet spread over some hundred frames. */
export const pacedWrite = (content: string): Reply => ({ deltas: writeDeltas(content, 1_000), pace: 5 });
