import {createEngine, embeddedSources} from './engine';
import {App} from './shell/app';

const app = new App(createEngine());
Promise.resolve()
  .then(embeddedSources)
  .then(
    (sources) => app.open(sources),
    (error) => app.fail(error),
  );
