declare const fromTheGate: unique symbol;

/**
 * Leave to make one call that writes. Only studio/gate makes one, so a write that goes round the gate does not compile.
 * A `write` can change an app or spend its money. `housekeeping` can do neither, as with a cancel or a restore point.
 */
export interface Permit<Kind extends 'write' | 'housekeeping' = 'write'> {
  readonly [fromTheGate]: true;
  readonly kind: Kind;
  /** Runs just before the call leaves, and rejects if it must not. For a write, the connection stands by then. */
  beforeSend(): Promise<void>;
}

export type Housekeeping = Permit<'housekeeping'>;
