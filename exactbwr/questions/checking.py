"""Checking a certificate against a model and a property."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from exactbwr.core.certificate import Certificate, InvalidCertificate, check_result
from exactbwr.core.enclosure import Enclosure
from exactbwr.core.errors import InputError
from exactbwr.core.game import BareGame
from exactbwr.core.outcome import Outcome
from exactbwr.formats.certificates.checking import check
from exactbwr.formats.certificates.reading import LaterVersion, Saved, from_document, is_about_a_result, opened
from exactbwr.graphs.premises import find_ranks
from exactbwr.model.game import Game
from exactbwr.questions.catalogue import Prop
from exactbwr.questions.evaluation import Accuracy, own_outcome
from exactbwr.questions.oracles import Replaying
from exactbwr.questions.posing import DeadlockChoice
from exactbwr.questions.setting import Setting
from exactbwr.results.check import Check


@dataclass(frozen=True)
class Checker:
    setting: Setting
    prop: Prop

    def check(self, certificate: Saved) -> Check:
        """See `Model.check`."""
        saved = opened(certificate)
        try:
            return self._on_result(saved) if is_about_a_result(saved) else check(self.setting.game(self.prop), saved)
        except DeadlockChoice:  # the certificate's digest shows which meaning it has, and the check names it
            settings = [replace(self.setting, deadlock_rewards=earn) for earn in (False, True)]
            return max((Checker(setting, self.prop).check(saved) for setting in settings), key=bool)

    def _on_result(self, saved: Saved) -> Check:
        try:
            certificate = saved if isinstance(saved, Certificate) else from_document(saved)
        except LaterVersion:
            raise
        except InputError as error:
            return Check(valid=False, reason=str(error))
        with self.setting.located():
            try:
                game = self.setting.catalogue.own_game(self.prop)
                if game is None:
                    return self._on_property(certificate)
                return _on_own_question(game, certificate)
            except InvalidCertificate as error:
                return Check(valid=False, reason=str(error))

    def _on_property(self, certificate: Certificate) -> Check:
        setting, builds = self.setting, self.setting.builds
        question = setting.catalogue.question(self.prop)
        space = builds.stopped_exactly(question) if certificate.is_brief else builds.whole
        evaluations = []

        def evaluate(proved_values: Callable[[BareGame], Enclosure]) -> Outcome:
            evaluations.append(setting.evaluation(space, Replaying(proved_values)))
            return evaluations[0].outcome(question, Accuracy())

        truth, verdict = check_result(certificate, evaluate, find_ranks)
        had_deadlocks = any(game.origin.deadlock_rewards is not None for game in evaluations[0].games)
        deadlock_rewards = setting.deadlock_rewards if had_deadlocks else None
        return Check.of_result(question.text, truth, verdict, deadlock_rewards, setting.notes(evaluations[0]))


def _on_own_question(game: Game, certificate: Certificate) -> Check:
    def evaluate(proved_values: Callable[[BareGame], Enclosure]) -> Outcome:
        return own_outcome(game, Replaying(proved_values), Accuracy())

    truth, verdict = check_result(certificate, evaluate, find_ranks)
    return Check.of_result(game.question_text, truth, verdict, None, game.notes)
