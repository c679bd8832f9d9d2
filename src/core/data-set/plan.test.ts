import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { kindOf, mayBeData } from './names';
import { parseMappings, parseReadPosition } from './open-files';
import { holds, mayAlsoBeRead, planCount } from './plan';
import { Sightings } from './sightings';

const LANDMARKS = { mountPoints: new Set(['/', '/mnt/nfs']), offLimits: new Set(['/gpfs/ann']) };
const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Each look is a path, or all the paths open at once. */
function planAfter(
  looks: (string | string[])[],
  position: number | null = 0,
  writable: string[] = [],
) {
  const sightings = new Sightings();
  for (const look of looks) {
    sightings.add(
      1,
      'descriptors',
      [look].flat().map((path) => ({ path, position })),
    );
  }
  const plan = planCount(sightings.samples(), writable, LANDMARKS);
  const judge = (path: string) => {
    if (plan.data.some((place) => holds(place, path))) return 'data';
    return plan.nearby.some((place) => mayAlsoBeRead(place, path)) ? 'doubtful' : 'ignored';
  };
  return { ...plan, judge };
}

describe('inferring a data set', () => {
  it('takes every class under a training split, and no other split', () => {
    const { judge } = planAfter(['/d/pets/train/cat/a.jpg', '/d/pets/train/dog/b.jpg']);
    expect(judge('/d/pets/train/emu/c.PNG')).toBe('data');
    expect(judge('/d/pets/val/emu/c.jpg')).toBe('ignored');
  });

  it('climbs through speakers and chapters', () => {
    const { data } = planAfter(range(5).map((n) => `/d/speech/${n}/7/a.flac`));
    expect(data).toEqual([{ root: '/d/speech', depth: 3, kind: 'flac' }]);
  });

  it('doubts the other classes of a job that reads in order', () => {
    const { judge } = planAfter(range(50).map((n) => `/d/pets/cat/${n}.jpg`));
    expect([judge('/d/pets/cat/99.jpg'), judge('/d/pets/dog/1.jpg')]).toEqual(['data', 'doubtful']);
  });

  it('rules out folders that a shuffling job is never seen in', () => {
    const { judge } = planAfter(
      range(50).map((n) => `/d/sets/${'ab'[n % 2]}/${(n * 37) % 101}.jpg`),
    );
    const verdicts = ['a', 'b', 'c'].map((folder) => judge(`/d/sets/${folder}/500.jpg`));
    expect(verdicts).toEqual(['data', 'data', 'ignored']);
  });

  it('takes the whole series from one shard, but not the versions of one file', () => {
    const { judge } = planAfter(['/d/x/train.tfrecord-00003-of-00128']);
    expect(judge('/d/x/train.tfrecord-00100-of-00128')).toBe('data');
    expect(judge('/d/x/validation.tfrecord-00001-of-00008')).toBe('ignored');
    expect(planAfter(['/d/x/features_v2.npy'], null).judge('/d/x/features_v1.npy')).toBe('ignored');
  });

  it('doubts the files beside one that is being streamed, and one mapped for writing', () => {
    const { judge } = planAfter(['/d/x/cats.csv'], 10, ['/d/y/pixels.npy']);
    expect(['x/cats.csv', 'x/dogs.csv', 'y/pixels.npy'].map((name) => judge(`/d/${name}`))).toEqual(
      ['data', 'doubtful', 'doubtful'],
    );
  });

  it('forgets a file that was read once, and waits for more of one that may hold weights', () => {
    expect(planAfter(['/d/x/annotations.json', []]).data).toEqual([]);
    expect(planAfter(['/d/x/resnet50.pt']).data).toEqual([]);
    expect(planAfter(['/d/x/train.bin', [], '/d/x/train.bin']).judge('/d/x/train.bin')).toBe(
      'data',
    );
  });

  it('does not take a whole mount for the few data sets read from it', () => {
    const { judge } = planAfter(range(10).map((n) => `/mnt/nfs/set${n % 5}/${n}.tar`));
    expect(judge('/mnt/nfs/other/1.tar')).toBe('doubtful');
  });

  it('never climbs to a shared or home folder, and counts each file of a series that it saw', () => {
    const ground = fc.constantFrom(
      '',
      '/home/ann',
      '/root',
      '/tmp',
      '/var/tmp',
      '/gpfs/ann',
      '/nfs/home/bo',
    );
    const file = fc.tuple(fc.array(fc.nat(9), { minLength: 1, maxLength: 3 }), fc.nat(99));
    fc.assert(
      fc.property(ground, fc.array(file, { minLength: 1, maxLength: 40 }), (top, files) => {
        const paths = files.map(([folders, name]) => `${top}/${folders.join('/')}/${name}.jpg`);
        const { data, nearby, judge } = planAfter(paths);
        for (const { root } of [...data, ...nearby])
          expect(root).toMatch(new RegExp(`^${top}/\\d`));
        for (const path of paths) expect(judge(path)).toBe('data');
      }),
      { seed: 1 },
    );
  });
});

it.each([
  ['/opt/conda/lib/python3.12/site-packages/sklearn/datasets/iris.csv', false],
  ['/opt/conda/share/proj/proj.db', false],
  ['/usr/lib/locale/locale-archive', false],
  ['/dev/shm/torch_1_2', false],
  ['/d/run/checkpoint-500/rng.pt', false],
  ['/d/run/best_model.h5', false],
  ['/d/x/a.npy (deleted)', false],
  ['socket:[12]', false],
  ['/d/modelnet40/train0.h5', true],
  ['/d/timber/train/logs/1.jpg', true],
  ['/usr/src/app/data/a.npy', true],
])('tells whether %s may be data', (path, expected) => {
  expect(mayBeData(path, '/opt/conda')).toBe(expected);
});

it('finds the kind of a file', () => {
  const names = [
    'a.JPEG',
    'a.b.tar',
    'train-00001-of-00002',
    'c4.tfrecord-00001-of-01024',
    '.hidden',
  ];
  expect(names.map((name) => kindOf(`/d.d/${name}`))).toEqual(['image', 'tar', '', 'tfrecord', '']);
});

it('reads the position of read-only descriptors alone', () => {
  fc.assert(
    fc.property(fc.maxSafeNat(), fc.nat(2), (position, mode) => {
      const fdinfo = `pos:\t${position}\nflags:\t0210000${mode}\nmnt_id:\t32\n`;
      expect(parseReadPosition(fdinfo)).toBe(mode === 0 ? position : null);
    }),
    { seed: 1 },
  );
  expect(parseReadPosition(null)).toBeNull();
});

it('leaves libraries out of the mappings', () => {
  const line = (access: string, path: string) =>
    `7f00-7f10 ${access} 00000000 fe:00 12    ${path}\n`;
  const maps =
    line('r--p', '/x/lib') +
    line('r-xp', '/x/lib') +
    line('r--s', '/x/a b') +
    line('rw-s', '/x/c') +
    line('rw-p', '[heap]');
  expect(parseMappings(maps)).toEqual({ readOnly: ['/x/a b'], writable: ['/x/c'] });
});
