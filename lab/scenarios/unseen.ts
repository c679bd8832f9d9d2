import { plant, twin, type Scenario } from '../scenario';

const PCA_BATCH_BYTES = 64 * 3 * 64 * 64;

const reviews = twin('reviews', {
  script: 'review_transformer.py',
  cores: 2,
  flags: { cacheTokens: true },
});
const churn = twin('churn', { script: 'churn_mlp.py', cores: 2, flags: { parseOnce: true } });
const pca = twin('pca', { script: 'memmap_pca.py', cores: 1, data: { array: 'load' } });
const autoencoder = twin('autoencoder', { script: 'async_autoencoder.py', cores: 1 });
const evolution = twin('evolution', {
  script: 'pool_evolution.py',
  cores: 2,
  flags: { keepPool: true },
});
const hogwild = twin('hogwild', { script: 'hogwild_signals.py', cores: 2, flags: { threads: 1 } });
const lstm = twin('lstm', { script: 'char_lstm.py', cores: 2 });
const ratings = twin('ratings', { script: 'ratings_factoriser.py', cores: 1 });
const kmeans = twin('kmeans', { script: 'patch_kmeans.py', cores: 1, data: { shards: 'load' } });
const events = twin('events', { script: 'event_classifier.py', cores: 1 });

/** Jobs of other shapes, written without sight of the rules and scored apart. */
export const UNSEEN_SCENARIOS: Scenario[] = [
  plant(reviews, 'reviews-slow-tokeniser', 'loader-cpu', { flags: { cacheTokens: false } }),
  plant(churn, 'churn-parsed-each-epoch', 'single-thread', { flags: { parseOnce: false } }),
  plant(pca, 'pca-slow-volume', 'disk-read', (rate) => ({
    data: { array: 'evict' },
    disk: { bytesPerSecond: 0.4 * rate * PCA_BATCH_BYTES },
  })),
  plant(autoencoder, 'autoencoder-distant-server', 'network', (rate) => ({
    serverDelayMs: 400 / rate,
  })),
  plant(evolution, 'evolution-new-pools', 'worker-restart', { flags: { keepPool: false } }),
  plant(hogwild, 'hogwild-many-threads', 'oversubscribed', { flags: { threads: 8 } }),
  plant(lstm, 'lstm-under-a-quota', 'cpu-quota', { quotaCores: 1.4 }),
  plant(ratings, 'ratings-commit-each-step', 'disk-write', (rate) => ({
    flags: { commitEachStep: true },
    disk: { writesPerSecond: 2 * rate },
  })),
  plant(kmeans, 'kmeans-shared-core', 'contention', { cpuNeighbours: [0.15, 0.15] }),
  plant(events, 'events-dead-producer', 'hang', (rate) => ({
    flags: { truncatedBatch: Math.round(5 * rate) },
    seconds: 13,
  })),
];
