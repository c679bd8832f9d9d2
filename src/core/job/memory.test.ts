import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MemoryEstimate, type MemberMemory, type SweptMember } from './memory';

const MIB = 2 ** 20;
const PAGE = 4096;
const INHERITED = 400 * MIB;

/** A parent and three forks. Each fork has `leaked` bytes of its own and has `copied` some. */
function family({ leaked = 0, copied = 0, mapped = 0 }): SweptMember[] {
  return [1, 2, 3, 4].map((pid) => {
    const [own, unshared] = [pid > 1 ? leaked : 0, copied];
    const member: MemberMemory = {
      pid,
      parentPid: pid > 1 ? 1 : 0,
      forked: pid > 1,
      minorFaults: pid > 1 ? (leaked + copied) / PAGE : 0,
      anonymous: INHERITED + own,
      shared: 0,
      file: mapped,
    };
    const anonymous = own + unshared + (INHERITED - unshared) / 4;
    const rollup = {
      anonymousBytes: member.anonymous,
      privateDirtyBytes: own + unshared,
      proportional: { anonymous, shared: 0, file: mapped / 4 },
    };
    return { member, rollup };
  });
}
const membersOf = (sweep: SweptMember[]) => sweep.map(({ member }) => member);

it('follows leaks in several workers exactly, whenever the sweeps fall, and ignores mapped files', () => {
  const frame = fc.record({ growth: fc.nat(50), mapped: fc.nat(900), swept: fc.boolean() });
  fc.assert(
    fc.property(fc.array(frame), (frames) => {
      const estimate = new MemoryEstimate(PAGE);
      estimate.correct(family({}));
      let leaked = 0;
      for (const { growth, mapped, swept } of frames) {
        leaked += growth * MIB;
        const now = family({ leaked, mapped: mapped * MIB });
        if (swept) estimate.correct(now);
        expect(estimate.estimate(membersOf(now)).held).toBe(INHERITED + 3 * leaked);
      }
    }),
    { seed: 1 },
  );
});

it('carries steady copying on between sweeps, but not one burst of it', () => {
  const estimate = new MemoryEstimate(PAGE);
  const at = (copied: number) => family({ copied: copied * MIB });
  const held = (copied: number) => estimate.estimate(membersOf(at(copied))).held / MIB;
  estimate.correct(at(0));
  expect([0, 10].map((copied) => estimate.isInDoubt(membersOf(at(copied))))).toEqual([false, true]);
  expect(estimate.correct(at(10))).toBe(true);
  expect(held(15)).toBe(430);
  estimate.correct(at(20));
  expect(held(25)).toBe(475);
});

it('counts nothing for a new fork, and frees only a finished one’s own pages', () => {
  const estimate = new MemoryEstimate(PAGE);
  expect(estimate.estimate(membersOf(family({}))).held).toBe(INHERITED);
  const sweep = family({ leaked: 10 * MIB });
  estimate.correct(sweep);
  expect(estimate.estimate(membersOf(sweep).slice(0, 2)).held).toBe(INHERITED + 10 * MIB);
});
