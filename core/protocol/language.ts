// What the editor's language servers know about symbols.

/** `line` counts from 1. Without it, the symbol is sought in all of the file. */
export interface SymbolQuery {
  what: 'definition' | 'references' | 'symbols';
  symbol?: string;
  file?: string;
  line?: number;
}

export interface SymbolPlace {
  file: string;
  line: number;
  /** The line itself, or a symbol's kind and name. */
  text: string;
}

export interface Renaming {
  file: string;
  line: number;
  symbol: string;
  newName: string;
}

/** A file's whole text, before and after. */
export interface Rewrite {
  file: string;
  from: string;
  to: string;
}
