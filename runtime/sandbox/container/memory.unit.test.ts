import { expect, test } from 'vitest'
import { megabytesByName } from './memory.ts'

test("the units of both engines are read, and a container's limit is not its use", () => {
  const stats = 'a 1.5GiB / 23.5GiB\nb 512KiB / 2GiB\nc 104.8576MB / 25GB\nd 0B / 0B\ne -- / --\n'
  expect(Object.fromEntries(megabytesByName(stats))).toEqual({
    a: 1536,
    b: 0.5,
    c: expect.closeTo(100),
    d: 0,
  })
})
