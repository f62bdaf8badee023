import { isAnyOf } from '@reduxjs/toolkit';
import { describeError } from '../base/errors';
import { actions, type SessionAction, sessionSlice } from '../session/slice';
import type { Session } from '../session/types';
import type { Journal } from './journal';

type Listener = (action: SessionAction, seq: number) => void;

const { toolPrinted, waitChanged, backgroundChanged, warned, cameIntoForce, requestRaised, requestEnded } = actions;
const isOnlyForTheScreen = isAnyOf(
  toolPrinted,
  waitChanged,
  backgroundChanged,
  warned,
  cameIntoForce,
  requestRaised,
  requestEnded,
);

/** The agent's copy of a session. Every action is reduced, journalled and passed on; none of that throws. */
export class SessionStore {
  /** The number of the next action. */
  seq = 0;
  private listeners: Listener[] = [];
  private saveWarning: string | undefined;
  private closed = false;
  private isInStep = false;

  constructor(
    public session: Session,
    private readonly journal?: Journal,
    private readonly unlock?: () => void,
  ) {}

  /** Gives the function that unsubscribes. */
  subscribe(listener: Listener): () => void {
    this.listeners.push(listener);
    return () => {
      this.listeners = this.listeners.filter((other) => other !== listener);
    };
  }

  dispatch(action: SessionAction): void {
    const before = this.session;
    this.session = sessionSlice.reducer(before, action);
    if (this.session === before) return;
    const seq = this.seq++;
    for (const listener of this.listeners) this.notify(listener, action, seq);
    if (this.isInStep || isOnlyForTheScreen(action)) return;
    const arrived = actions.replyGrew.match(action) ? action.payload : undefined;
    this.save((journal) => journal.save(this.session, arrived));
  }

  /** What `dispatchAll` dispatches is saved as one line, so a crash leaves all of it or none. */
  inOneStep(dispatchAll: () => void): void {
    this.isInStep = true;
    try {
      dispatchAll();
    } finally {
      this.isInStep = false;
      this.save((journal) => journal.save(this.session));
    }
  }

  /** Call before a side effect, so that recovery knows it may have happened. */
  flush(): void {
    this.save((journal) => {
      journal.save(this.session);
      journal.flush();
    });
  }

  /** False if what this store holds would be lost with the process. */
  get isSaved(): boolean {
    return this.journal !== undefined && this.saveWarning === undefined;
  }

  close(): void {
    this.closed = true;
    this.journal?.close();
    this.unlock?.();
  }

  private notify(listener: Listener, action: SessionAction, seq: number): void {
    try {
      listener(action, seq);
    } catch (error) {
      console.error(`Could not show ${action.type}: ${describeError(error)}`);
    }
  }

  private save(write: (journal: Journal) => void): void {
    if (!this.journal || this.closed) return;
    let warning: string | undefined;
    try {
      write(this.journal);
    } catch (error) {
      warning = notSavedWarning(error);
    }
    if (warning === this.saveWarning) return;
    this.saveWarning = warning;
    this.dispatch(actions.warned({ warning }));
  }
}

export function notSavedWarning(error: unknown): string {
  return `This conversation is not being saved, because the data folder cannot be written: ${describeError(error)}.`;
}
