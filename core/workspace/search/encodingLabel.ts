// ripgrep knows the encodings of the web, by their web names. The editor and iconv spell those more freely.

const SPELLINGS: [RegExp, string][] = [
  [/^utf(8|16le|16be)$/, 'utf-$1'],
  [/^(?:windows|win|cp)(874|125[0-8])$/, 'windows-$1'],
  [/^iso8859([1-9]|1[013-6])$/, 'iso-8859-$1'],
  [/^koi8(r|u|ru)$/, 'koi8-$1'],
  [/^euc(jp|kr)$/, 'euc-$1'],
  [/^(latin[1-6]|gbk|gb2312|gb18030|cp866)$/, '$1'],
  [/^(?:shiftjis|sjis|cp932)$/, 'shift_jis'],
  [/^(?:big5|big5hkscs|cp950)$/, 'big5'],
  [/^cp936$/, 'gbk'],
  [/^cp949$/, 'euc-kr'],
  [/^(?:macroman|macintosh)$/, 'macintosh'],
];

/** Undefined for an encoding that ripgrep cannot read, such as most DOS code pages. */
export function ripgrepLabel(encoding: string): string | undefined {
  const name = encoding.replace(/[^a-z\d]/g, '');
  const spelling = SPELLINGS.find(([pattern]) => pattern.test(name));
  return spelling && name.replace(...spelling);
}
