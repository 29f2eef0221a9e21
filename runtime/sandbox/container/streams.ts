/** Many numbered two-way streams over one, since an engine connects only stdin and stdout. */
import { Duplex, type Readable, type Writable } from 'node:stream'

/** A frame is a stream's number, a length, and that many bytes. An empty one ends the stream. */
const HEAD = 4
const MOST = 0xffff

export class Streams {
  private readonly streams = new Map<number, Duplex>()
  private unread = Buffer.alloc(0)

  /** `opened` hears of a stream that the other side has begun. Without it, such a one is dropped. */
  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly opened?: (stream: Duplex, id: number) => void,
  ) {
    input.on('data', (chunk: Buffer) => this.receive(chunk))
    input.on('end', () => {
      for (const stream of this.streams.values()) stream.push(null)
      this.streams.clear()
    })
  }

  open(id: number): Duplex {
    const send = (bytes: Buffer, done?: () => void): void => {
      const head = Buffer.alloc(HEAD)
      head.writeUInt16BE(id)
      head.writeUInt16BE(Math.min(bytes.length, MOST), 2)
      const frame = Buffer.concat([head, bytes.subarray(0, MOST)])
      this.output.write(frame, () =>
        bytes.length > MOST ? send(bytes.subarray(MOST), done) : done?.(),
      )
    }
    const stream = new Duplex({
      read: () => this.input.resume(),
      write: (bytes: Buffer, _, done) => (bytes.length > 0 ? send(bytes, done) : done()),
      final: (done) => send(Buffer.alloc(0), done),
    })
    this.streams.set(id, stream)
    return stream.on('error', () => {}).on('close', () => this.input.resume())
  }

  private receive(chunk: Buffer): void {
    this.unread = Buffer.concat([this.unread, chunk])
    while (this.unread.length >= HEAD) {
      const [id, end] = [this.unread.readUInt16BE(), HEAD + this.unread.readUInt16BE(2)]
      if (this.unread.length < end) return
      const bytes = this.unread.subarray(HEAD, end)
      this.unread = this.unread.subarray(end)
      if (!this.streams.has(id)) this.opened?.(this.open(id), id)
      const stream = this.streams.get(id)
      if (bytes.length === 0) stream?.push(null)
      else if (stream?.readable && !stream.push(bytes)) this.input.pause()
    }
  }
}

/** The streams by their numbers: the program's own descriptors, and then connections to sockets. */
export const FIRST_CONNECTION = 1000
export const LAST_CONNECTION = MOST

/** Connects a socket with a stream. What comes for a socket that is gone is dropped, or it would hold up the others. */
export function join(socket: Duplex, stream: Duplex): void {
  socket.on('error', () => {}).on('close', () => stream.unpipe().resume().end())
  socket.pipe(stream).pipe(socket)
}
