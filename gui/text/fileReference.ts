import { FILE_ENDINGS } from '../../core/base/text';

const REFERENCE = new RegExp(String.raw`^(/?(?:[\w@.-]+/)*[\w.-]+\.(?:${FILE_ENDINGS}))(?::(\d+)(?:[:-]\d+)?)?$`);
const LINKED = /^(?![/\\]{2})([^:#?]+)(?::(\d+)(?:[:-]\d+)?|#L(\d+).*|[#?].*)?$/;
const LONGEST_PATH = 260;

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
