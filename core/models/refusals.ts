// The one way to learn from a refusal: a server's complaint changes a dialect, and the request is sent again.

export interface Lesson {
  complaint: RegExp;
  /** False if the dialect was like that already. */
  learn(): boolean;
}

/** Lessons that change `dialect` in place. */
export function lessonsFor<Dialect extends object>(
  dialect: Dialect,
  table: [complaint: RegExp, change: Partial<Dialect>][],
): Lesson[] {
  return table.map(([complaint, change]) => ({
    complaint,
    learn() {
      const before = JSON.stringify(dialect);
      return JSON.stringify(Object.assign(dialect, change)) !== before;
    },
  }));
}

/** Applies the first lesson that fits and changes something. It leaves `untried`, so the corrections come to an end. */
export function learnFrom(said: string, untried: Set<Lesson>): boolean {
  const lesson = [...untried].find(({ complaint, learn }) => complaint.test(said) && learn());
  return lesson !== undefined && untried.delete(lesson);
}
