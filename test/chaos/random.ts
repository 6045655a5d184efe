import { createHash } from 'node:crypto';

/** Choices that follow from a name. Each actor has its own, so that timing cannot change what another one draws. */
export class Random {
  #draws = 0;

  constructor(private readonly name: string) {}

  fork(name: string): Random {
    return new Random(`${this.name}/${name}`);
  }

  next(): number {
    return createHash('sha1').update(`${this.name}#${this.#draws++}`).digest().readUInt32BE() / 2 ** 32;
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  /** A key, with its value as the chance. Undefined for the share that is left. */
  draw<Key extends string>(shares: Partial<Record<Key, number>>): Key | undefined {
    let rest = this.next();
    return (Object.keys(shares) as Key[]).find((key) => (rest -= shares[key] ?? 0) < 0);
  }

  /** Deals the items in a random order, and all of them before any comes again. */
  dealer<T>(items: readonly T[]): () => T {
    let hand: T[] = [];
    return () => {
      if (hand.length === 0) hand = this.shuffled(items);
      return hand.pop()!;
    };
  }

  shuffled<T>(items: readonly T[]): T[] {
    const ranked = items.map((item) => ({ item, rank: this.next() }));
    return ranked.toSorted((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
