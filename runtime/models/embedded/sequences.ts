import { Array as Arr, Order } from 'effect'
import type { Context, Sampling, Sequence, Weights } from './engine.ts'
import { Lockstep } from './lockstep.ts'

/** A lead of fewer tokens is not worth taking the sequence that another run is about to go on with. */
const BLOCK = 32

export interface Evaluation {
  /** Of the prompt, which the sequence already held. */
  cachedTokens: number
  tokens: AsyncIterable<number>
}

/**
 * The sequences of one context. Each remembers its last conversation. Those in use are decoded in one
 * batch, which reads the weights once for them all.
 */
export class Sequences {
  private all?: Promise<Sequence[]>
  /** Least recently used first. */
  private readonly free: Sequence[] = []
  private readonly queue: (() => void)[] = []
  private readonly lockstep = new Lockstep()

  constructor(
    private readonly weights: Weights,
    readonly shape: { sequences: number; contextSize: number; threads: number },
  ) {}

  get generating(): number {
    return this.lockstep.size
  }

  /** Waits for a sequence, and lends it to `use`. */
  async evaluate<Result>(
    prompt: number[],
    sampling: Sampling,
    use: (evaluation: Evaluation) => Promise<Result>,
  ): Promise<Result> {
    this.all ??= this.create()
    const all = await this.all
    const sequence = await this.take(prompt)
    try {
      await sequence.adaptStateToTokens(prompt.slice(0, -1), false)
      const cachedTokens = sequence.nextTokenIndex
      // llama.cpp splits a batch wherever its sequences are out of order.
      const options = { ...sampling, evaluationPriority: -all.indexOf(sequence) }
      const tokens = this.inLockstep(sequence.evaluate(prompt.slice(cachedTokens), options))
      return await use({ cachedTokens, tokens })
    } finally {
      this.free.push(sequence)
      this.queue.shift()?.()
    }
  }

  private async create(): Promise<Sequence[]> {
    const batching = { itemPrioritizationStrategy: 'firstInFirstOut' } as const
    const context = await this.weights.createContext({ ...this.shape, batching })
    sampleInTurn(context)
    this.free.push(...Arr.makeBy(this.shape.sequences, () => context.getSequence()))
    return [...this.free]
  }

  private async take(prompt: number[]): Promise<Sequence> {
    while (this.free.length === 0) await new Promise<void>((resolve) => this.queue.push(resolve))
    const blocksHeld = (sequence: Sequence): number => {
      const held = sequence.compareContextTokens(prompt).firstDifferentIndex
      return held >= prompt.length - 1 ? Infinity : Math.floor(held / BLOCK)
    }
    const [best] = Arr.sortWith(this.free, blocksHeld, Order.reverse(Order.number)) as [Sequence]
    this.free.splice(this.free.indexOf(best), 1)
    return best
  }

  private async *inLockstep(tokens: AsyncIterable<number>): AsyncGenerator<number> {
    this.lockstep.join()
    try {
      await this.lockstep.arrive()
      for await (const token of tokens) {
        yield token
        await this.lockstep.arrive()
      }
    } finally {
      this.lockstep.leave()
    }
  }
}

/**
 * node-llama-cpp samples a batch's sequences on several threads, while llama.cpp sorts the batch's logits
 * in place when they are first read. Two threads that sort at once give a sequence another one's token.
 */
function sampleInTurn({ _ctx: native }: Context): void {
  const sample = native.sampleToken.bind(native)
  let last: Promise<unknown> = Promise.resolve()
  const inTurn = (...args: unknown[]): Promise<unknown> => {
    const token = last.then(() => sample(...args))
    last = token.catch(() => {})
    return token
  }
  // The method that it hides is read-only.
  Object.defineProperty(native, 'sampleToken', { value: inTurn })
}
