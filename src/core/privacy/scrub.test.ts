import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Scrubber } from './scrub';

const stranger = new Scrubber({ name: 'root', home: '/root' }, [], []);
const ofUser = (name: string) => new Scrubber({ name, home: `/home/${name}` }, [], []);

describe('scrubbing text', () => {
  it.each([
    ['--data /home/kwame/sets/a.tar', '--data ~/sets/a.tar'],
    ['--out=/Users/kwame.o, then', '--out=~, then'],
    ['C:\\Users\\Kwame O Mensah\\runs', '~\\runs'],
    ['"c:\\\\users\\\\kwame\\\\runs"', '"~\\\\runs"'],
    ['/mnt/c/Users/kwame/runs', '/mnt/c/Users/<user>/runs'],
    ['PATH=/root/bin:/home2/kwame/bin', 'PATH=~/bin:~/bin'],
    ['file:///home/kwame/a', 'file:///home/<user>/a'],
    ['nas:/export/home/kwame', 'nas:/export/home/<user>'],
    ['/scratch/kwame/a /run/media/kwame/T7', '/scratch/<user>/a /run/media/<user>/T7'],
    ['~kwame/a', '~<user>/a'],
    ['kwame@gpu7:/sets and kwame.o@lab.example', '<user>@gpu7:/sets and <user>@lab.example'],
    ['--user kwame USER=kwame', '--user <user> USER=<user>'],
    ['/home/jürgen/a', '~/a'],
    ['retry with HF_TOKEN=s3cret', 'retry with HF_TOKEN=***'],
  ])('hides whoever is in %s', (text, scrubbed) => {
    expect(stranger.text(text)).toBe(scrubbed);
    expect(stranger.text(scrubbed)).toBe(scrubbed);
  });

  it.each([
    'Its owner, or root, would see more. The root cause is in /rootfs and /data/root.',
    '/home and /scratch/data/a and /media/disk1/a',
    'mAP@0.5 of torch@2.5.1, from git@host.example:a and image@sha256:ab12',
    'ubuntu 24.04 reads data for the user of this laptop',
  ])('leaves %s alone, whichever stock account exports', (text) => {
    for (const name of ['root', 'ubuntu', 'data', 'user'])
      expect(ofUser(name).text(text)).toBe(text);
  });

  it('finds a known name in other places, but not inside words and options', () => {
    const scrub = ofUser('max');
    expect(scrub.text('Max’s run in /tmp/inductor_max, train_max2.py and runMax')).toBe(
      '<user>’s run in /tmp/inductor_<user>, train_<user>2.py and run<user>',
    );
    const innocent = 'softmax at its maximum: --max-steps 9 --lr-max 1';
    expect(scrub.text(innocent)).toBe(innocent);
  });

  it('learns a name from one text, and hides it in another', () => {
    const scrub = new Scrubber({ name: null, home: null }, ['CORP\\ines.vidal'], ['/home/kwame/a']);
    expect(scrub.text('Ines asked Kwame')).toBe('<user> asked <user>');
    expect(scrub.hostname('kwamepc')).toBe('<user>pc');
  });

  it('knows a home in an unusual place, and a machine that is named after a stranger', () => {
    const scrub = new Scrubber({ name: 'u4711', home: '/vol/g/k7/' }, [], []);
    expect(scrub.text('/vol/g/k7/a /vol/g/k70 u4711 u47110')).toBe('~/a /vol/g/k70 <user> u47110');
    expect(scrub.hostname('Kwames-MacBook-Pro.local')).toBe('<user>-MacBook-Pro.local');
    for (const name of ['gpu-node-3', 'aws-workstation']) expect(scrub.hostname(name)).toBe(name);
  });

  it('never leaves the name of a home folder', () => {
    const names = fc.stringMatching(/^zq[a-z\d]{2,10}$/);
    const leads = fc.constantFrom('/home/', '/Users/', 'D:\\Users\\', '/gpfs/users/');
    const check = (before: string, lead: string, name: string, after: string): void => {
      expect(stranger.text(`${before}${lead}${name}/${after}`)).not.toContain(name);
    };
    fc.assert(fc.property(fc.string(), leads, names, fc.string(), check), { seed: 1 });
  });

  it.each(['a', 'a.', '/home', '\\users\\a ', 'a@', 'kwame', ' --a'])(
    'gets through the longest argument of %j',
    (unit) => {
      const text = `${unit.repeat(2 ** 17 / unit.length)} /home/kwame`;
      expect(ofUser('kwame').text(text)).toMatch(/ ~$/);
    },
  );
});
