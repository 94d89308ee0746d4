"""A user's own files, which `tickertone add` has copied into `data/inputs/<dataset>`."""

from tickertone.sources.base import Source
from tickertone.sources.files.inputs import Inputs


class Files(Source):
    def check(self) -> None:
        Inputs.load(self.paths.inputs).check_present(self.paths.inputs)

    def collect(self) -> None:
        self.check()
        data = Inputs.load(self.paths.inputs).read(self.dataset.exchange, vendor=self.dataset.scorer == "vendor")
        data.save(self.paths.raw, self.dataset.origin)


SOURCE = Files
