/** The figures of the ESLE paper (arXiv 2011.03158), under the names that the studies use. */
import type { StudyName } from './settings.js';
import type { Finding } from './study.js';

interface Table {
  metrics: string[];
  rows: Record<string, number[]>;
}

const LABEL_METRICS = ['precision', 'recall', 'f1', 'mcc'];
const PORT_METRICS = ['accuracy', 'f1', 'roc_auc'];

/** The paper does not say how it averages over the labels. Its figures stand beside the macro means. */
const TABLES: Partial<Record<StudyName, Partial<Record<string, Table>>>> = {
  encoders: {
    macro: {
      metrics: LABEL_METRICS,
      rows: {
        statistical: [0.1615, 0.2601, 0.2436, 0.1309],
        cnn: [0.3838, 0.4776, 0.488, 0.0455],
        resnet18: [0.6129, 0.6659, 0.69, 0.6609],
        resnet50: [0.6344, 0.6908, 0.7045, 0.6886],
        resnet101: [0.6353, 0.6918, 0.7072, 0.6787],
        resnet152: [0.6358, 0.6795, 0.7067, 0.6829],
      },
    },
  },
  rotation: {
    macro: {
      metrics: LABEL_METRICS,
      rows: {
        original: [0.7415, 0.6824, 0.6975, 0.6665],
        rotated: [0.7372, 0.6764, 0.6918, 0.6601],
      },
    },
  },
  'data-fraction': {
    macro: {
      metrics: LABEL_METRICS,
      rows: {
        '7%': [0.8979, 0.8474, 0.8606, 0.8488],
        '21%': [0.9021, 0.845, 0.8625, 0.8518],
        '35%': [0.9051, 0.857, 0.8707, 0.8602],
        '49%': [0.9071, 0.8608, 0.8739, 0.8635],
        '63%': [0.9145, 0.8618, 0.8782, 0.8684],
        '90%': [0.9059, 0.8586, 0.8723, 0.8619],
      },
    },
  },
  dimensions: {
    ports: {
      metrics: PORT_METRICS,
      rows: {
        pois: [0.8678, 0.8652, 0.8713],
        labels: [0.8967, 0.8967, 0.8967],
        metadata: [0.8839, 0.879, 0.884],
        combined: [0.8967, 0.8981, 0.8985],
        '8-d': [0.879, 0.886, 0.8782],
        '64-d': [0.8928, 0.8958, 0.8938],
        '128-d': [0.8894, 0.8927, 0.8904],
        '256-d': [0.8872, 0.8906, 0.8882],
        '512-d': [0.9055, 0.9055, 0.9055],
      },
    },
  },
  objectives: {
    ports: {
      metrics: [...PORT_METRICS, 'epoch_seconds'],
      rows: {
        autoencoder: [0.7548, 0.7625, 0.7589, 45_000],
        tile2vec: [0.8868, 0.8902, 0.8876, 6120],
        labels: [0.9055, 0.9055, 0.9055, 1920],
      },
    },
  },
  consensus: {
    lists: {
      metrics: ['agreed', 'share'],
      rows: {
        'top 100': [20, 0.2],
        'top 200': [58, 0.29],
        'top 400': [140, 0.35],
        'top 600': [250, 0.417],
        'top 800': [350, 0.438],
        'top 1200': [575, 0.479],
        'top 1600': [801, 0.5],
        'top 2000': [1060, 0.53],
      },
    },
  },
  'poi-profile': {
    profile: {
      metrics: ['value'],
      rows: {
        cosine: [0.9753],
        'entropy of ports': [4.5544],
        'entropy of recommended': [4.6295],
        'entropy of candidates': [5.0844],
        'KL(ports, recommended)': [0.3724],
        'KL(recommended, ports)': [0.3706],
      },
    },
    amenities: {
      metrics: ['ports', 'recommended'],
      rows: {
        restaurant: [11.9018, 16.15],
        cafe: [4.3412, 4.85],
        pub: [3.8479, 5.85],
        fast_food: [2.9636, 5.6],
        vending_machine: [2.8848, 5.05],
        bench: [1.9739, 2.0],
        bar: [1.8273, 1.3],
        post_box: [1.7285, 2.0],
        telephone: [1.4309, 2.55],
        parking: [1.2352, 2.35],
        toilets: [1.1133, 1.2],
        bank: [1.0564, 3.15],
        pharmacy: [1.0473, 3.25],
        place_of_worship: [1.017, 0.95],
        dentist: [0.8679, 2.35],
        post_office: [0.743, 0.75],
        bicycle_parking: [0.6752, 1.15],
        doctors: [0.623, 2.45],
        drinking_water: [0.6036, 0.45],
        parking_entrance: [0.5739, 0.45],
        kindergarten: [0.5697, 0.6],
        public_building: [0.5424, 0.25],
        social_facility: [0.5309, 0.65],
        police: [0.4709, 0.95],
        atm: [0.4448, 1.45],
      },
    },
  },
  flow: {
    flow: {
      metrics: [...PORT_METRICS, 'mcc'],
      rows: {
        statistical: [0.5712, 0.5712, 0.5712, 0.0],
        embedding: [0.6224, 0.5254, 0.6065, 0.1873],
        combined: [0.6548, 0.5923, 0.6471, 0.2723],
      },
    },
  },
};

export function publishedFigure(
  study: StudyName,
  { protocol, method, metric }: Finding,
): number | undefined {
  const table = TABLES[study]?.[protocol];
  return table && Object.hasOwn(table.rows, method)
    ? table.rows[method][table.metrics.indexOf(metric)]
    : undefined;
}
