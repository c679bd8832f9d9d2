import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { maskArguments, maskCommandLine } from './mask';

const FILLER = 'a1B2c3D4'.repeat(5);

describe('masking a command line', () => {
  it.each([
    ['train.py --hf-token s3cret --lr 0.1', 'train.py --hf-token *** --lr 0.1'],
    ['train.py --api_key=s3cret', 'train.py --api_key=***'],
    ['train.py -password s3&cret', 'train.py -password ***'],
    ['env WANDB_API_KEY=s3cret PGPASSWORD=x python', 'env WANDB_API_KEY=*** PGPASSWORD=*** python'],
    [
      'sh -c export AWS_SECRET_ACCESS_KEY="s3 cret"; ls',
      'sh -c export AWS_SECRET_ACCESS_KEY=***; ls',
    ],
    [
      'docker run -e HF_TOKEN=s3cret --env=DB_PASS=x img',
      'docker run -e HF_TOKEN=*** --env=DB_PASS=*** img',
    ],
    ['train.py +logger.apiKey=s3cret', 'train.py +logger.apiKey=***'],
    ['x --config {"password": "s3cret", "lr": 1}', 'x --config {"password": ***, "lr": 1}'],
    ['x --db postgres://me:s3@cret@db/runs', 'x --db postgres://***@db/runs'],
    ['x --db postgres://me:s3/cret@db/runs', 'x --db postgres://***@db/runs'],
    [
      'x https://h/d.tar?X-Amz-Signature=s3cret&part=1',
      'x https://h/d.tar?X-Amz-Signature=***&part=1',
    ],
    ['curl -H Authorization: Bearer s3cret h', 'curl -H Authorization: *** h'],
    ['curl -u me:s3cret h', 'curl -u me:*** h'],
    ['jupyter --ServerApp.token=s3cret', 'jupyter --ServerApp.token=***'],
    ['kernel --Session.key=b"s3cret"', 'kernel --Session.key=***'],
    [
      'env DB_PASSWORD_PROD=s3cret HF_TOKEN_2=x python',
      'env DB_PASSWORD_PROD=*** HF_TOKEN_2=*** python',
    ],
    ['x --api-keys s3cret,other', 'x --api-keys ***'],
    ['curl -H Authorization: Api-Key s3cret h', 'curl -H Authorization: *** h'],
    ['curl -H Cookie: a=1; session=s3cret h', 'curl -H Cookie: *** h'],
    ['curl -ume:s3cret h', 'curl -ume:*** h'],
    ['x --db me:s3cret@tcp(db)/runs', 'x --db me:***@tcp(db)/runs'],
    [
      'x --notify https://hooks.slack.com/services/T1/B2/s3cret',
      'x --notify https://hooks.slack.com/services/***',
    ],
    ['python -c environ["HF_TOKEN"] = "s3 cret"', 'python -c environ["HF_TOKEN"] = ***'],
    ['python -c run(["x", "--token", "s3cret"])', 'python -c run(["x", "--token", ***])'],
    ['x {"password": "s3\\" cret"}', 'x {"password": ***}'],
    ['sh -c x "{\\"password\\": \\"s3 cret\\"}"', 'sh -c x "{\\"password\\": ***}"'],
    ['redis-cli -h db -a s3cret ping', 'redis-cli -h db -a *** ping'],
    ['train.py HUB.TOKEN s3cret SOLVER.LR 1', 'train.py HUB.TOKEN *** SOLVER.LR 1'],
    [
      'aws configure set aws_secret_access_key s3cret',
      'aws configure set aws_secret_access_key ***',
    ],
    ['ngrok config add-authtoken s3cret', 'ngrok config add-authtoken ***'],
    ["python -c login('s3cret')", "python -c login('***')"],
    ['sh -c echo s3 cret | sudo -S ls', 'sh -c echo *** | sudo -S ls'],
    ['env SSHPASS=s3cret x --jwt s3cret', 'env SSHPASS=*** x --jwt ***'],
    ['wandb login --relogin s3cret', 'wandb login --relogin ***'],
    ['docker login -u me -p s3cret', 'docker login -u me -p ***'],
    ['mysql -u me -ps3cret runs', 'mysql -u me -p*** runs'],
    [`x hf_${FILLER} ghp_${FILLER} sk-${FILLER}`, 'x *** *** ***'],
  ])('hides the secret in %s', (line, masked) => {
    expect(maskCommandLine(line)).toBe(masked);
  });

  it.each([
    'python -u train.py --max-tokens 512 --tokenizer gpt2 --pad_token <pad> --token-budget 9',
    'python train.py --use-auth-token --epochs 3 --label-key y --monkey 1 --bypass 2',
    'torchrun --rdzv_endpoint=host:29400 train.py --data s3://bucket/a@b -p 8',
    'docker run -u 1000:1000 torch:2@sha256:ab12 --password-file p.txt --secret-name s',
    'train.py MODEL.PAD_TOKEN 0 next-token loss echo a | wc',
    'python task-specific-finetuning-of-a-model.py',
  ])('leaves %s alone', (line) => {
    expect(maskCommandLine(line)).toBe(line);
    expect(maskArguments(line.split(' ')).join(' ')).toBe(line);
  });

  it('hides a whole argument, whatever it holds', () => {
    const secrets = fc.string({ minLength: 1 }).filter((secret) => !secret.startsWith('--'));
    const check = (secret: string): void => {
      expect(maskArguments(['x', '--password', secret, `TOKEN=${secret}`])).toEqual([
        'x',
        '--password',
        '***',
        'TOKEN=***',
      ]);
    };
    fc.assert(fc.property(secrets, check), { seed: 1 });
  });

  it('hides an argument that only the ones before it give away', () => {
    expect(maskArguments(['curl', '-u', 'me:s3cret', 'h'])).toEqual(['curl', '-u', 'me:***', 'h']);
  });

  it.each([
    'a',
    '-',
    '-a ',
    'a=',
    '://',
    '://a:',
    'eyJ-',
    ' ',
    'token="',
    'mysql ',
    ' a:',
    'Cookie: a;b=',
    'redis-cli ',
    'docker login ',
    'echo ',
  ])('gets through the longest argument of %j', (unit) => {
    expect(maskCommandLine(`${unit.repeat(2 ** 17 / unit.length)} " --token x`)).toMatch(/\*\*\*$/);
  });
});
