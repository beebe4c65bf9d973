import { Argument, type Command } from 'commander';
import { STUDY_NAMES, studyOptions } from '../../core/studies/settings.js';
import { lazily, positive, reader, withFlags } from '../grammar.js';

const another = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addStudiesCommands(program: Command): void {
  reader(
    program,
    'similar <place>',
    'find the cells most like a place: a cell_id, or LAT,LON',
    'similar 51.128,71.430 --count 5',
    'similar 51.128,71.430 --more park --less railway --picture like.png',
    'similar 51.128,71.430 --plus 51.17,71.41 --minus 51.09,71.42',
  )
    .option('--count <N>', 'how many', positive, 10)
    .option('--plus <PLACE>', "add that place's vector", another)
    .option('--minus <PLACE>', "subtract that place's vector", another)
    .option(
      '--more <CLASS>',
      "add a class's feature vector, such as park's; repeat it for more",
      another,
    )
    .option('--less <CLASS>', "subtract a class's feature vector", another)
    .option('--picture <FILE>', 'draw the places and the results, as .png or .svg')
    // A southern latitude starts with a dash.
    .allowUnknownOption()
    .action(lazily(() => import('./similar.js'), 'similar'));

  const study = reader(
    program,
    'study',
    "repeat an experiment of the ESLE paper on a region, and print its table beside the paper's",
    'study rotation',
    'study encoders --profile paper --windows 512 --epochs 2 --only cnn,resnet18',
    'study backtest --out plots',
  ).addArgument(new Argument('<study>', 'the experiment').choices(STUDY_NAMES));
  withFlags(study, studyOptions)
    .option('--out <DIR>', 'copy the plots to this directory')
    .action(lazily(() => import('./study.js'), 'study'));
}
