// The ways in which the simulated model misspells a call or an edit, with what each is meant to do.
import { AS_TEXT } from '../support/callsAsText';
import type { Random } from './random';
import type { SentCall } from './unreliableModel';

export const MARKER = 'TODO\n';
/** The marker with trailing blanks, and with a line number. */
export const LOOSE_MARKERS = ['TODO  \n', '2: TODO\n'];

export const BLOCK = {
  before: '\tif (ok) {  \n\t\tsay(“hi”, 1);\n\t}\n',
  after: '\tif (ok) {  \n\t\tsay(“hi”, 2);\n\t}\n',
};
/** With spaces for tabs, no outer indentation, no trailing blanks and straight quotes. */
export const BLOCK_EDIT = {
  old_text: 'if (ok) {\n    say("hi", 1);\n}',
  new_text: 'if (ok) {\n    say("hi", 2);\n}',
};

export const TWINS = '\tleft();\n\tright();\n-\n    left();\n    right();\n';
/** One is only similar to the block, and the other fits both twins. They must change nothing. */
export const UNFIT_OLD_TEXTS = [BLOCK_EDIT.old_text.replace('1', '10'), 'left();\nright();'];

const OTHER_TOOL_NAMES = {
  read_file: 'Read',
  write_file: 'create_file',
  edit_file: 'str_replace',
  run_command: 'bash',
};

const SLIPS: ((call: SentCall) => Partial<SentCall>)[] = [
  ({ name }) => ({ name: OTHER_TOOL_NAMES[name] ?? name.toUpperCase() }),
  ({ name }) => ({ name: `functions.${name}` }),
  ({ args }) => ({ args: args.replace('"path":', '"file_path":').replace('"old_text":', '"old_string":') }),
  ({ args }) => ({ args: args.replace('"more":true', '"more":"true"').replace(/"edits":\[\{(.*)\}\]/s, '$1') }),
  ({ args }) => ({ args: args.replace(/\\./g, (escaped) => ({ '\\n': '\n', '\\t': '\t' })[escaped] ?? escaped) }),
  ({ args }) => ({ args: args.replace(/\}$/, ',}') }),
];

export function misspelt(call: SentCall, random: Random): SentCall {
  return call.whole ? { ...call, ...random.pick(SLIPS)(call) } : call;
}

/** XML is made from what the call means, so only its name can be misspelt. */
export function inMarkup(call: SentCall, format: string): SentCall {
  const isXml = format === 'xml' && call.meant !== undefined;
  const [opening, args, closing] = isXml
    ? AS_TEXT.xml(call.name, JSON.stringify(call.meant.args))
    : AS_TEXT[format === 'xml' ? 'hermes' : format](call.name, call.args);
  return { ...call, args, markup: { opening, closing } };
}
