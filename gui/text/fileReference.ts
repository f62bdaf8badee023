import { FILE_ENDINGS } from '../../core/base/text';

const REFERENCE = new RegExp(String.raw`^(/?(?:[\w@.-]+/)*[\w.-]+\.(?:${FILE_ENDINGS}))(?::(\d+)(?:[:-]\d+)?)?$`);
const LONGEST_PATH = 260;

/** The file, and perhaps the line, that a piece of inline code names. */
export function fileReference(code: string): { path: string; line?: number } | undefined {
  const [, path, line] = (code.length <= LONGEST_PATH && REFERENCE.exec(code)) || [];
  return path ? { path, line: Number(line) || undefined } : undefined;
}
