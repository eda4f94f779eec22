// The troubleshooting game; see ui/game.py.
import { ClipboardCheck, Dices, Flag, Siren, Trophy } from "lucide-react";
import { useState } from "react";
import { useBridge, useTrait } from "../bridge";
import { Button } from "../controls";
import { Bench } from "./Bench";
import { Bill } from "./Bill";
import { Debrief } from "./Debrief";
import type { Board, Verdict } from "./types";

export function Game() {
  const bridge = useBridge();
  const board = useTrait<Board>("board");
  const verdict = useTrait<Verdict | null>("verdict");
  const problem = useTrait<string | null>("problem");
  const [busy, setBusy] = useState(false);
  // One move at a time, so that a double click is not paid for twice.
  const call = (command: string, keywords = {}) => {
    if (busy) return;
    setBusy(true);
    bridge.call(command, keywords).then(() => setBusy(false));
  };
  const Sign = !verdict ? Siren : verdict.flawless ? Trophy : ClipboardCheck;
  return (
    <div className="ac-game" data-over={!!verdict} aria-busy={busy}>
      <header>
        <Sign size={26} aria-hidden />
        <div>
          <small>
            {board.title} · case {board.seed}
          </small>
          <h3>
            {verdict
              ? verdict.headline
              : board.symptoms.map(([label, finding]) => `${label}: ${finding}`).join(" · ") ||
                "Something is wrong"}
          </h3>
          {verdict && <span>{verdict.culprit}</span>}
        </div>
        {verdict ? (
          <Button className="ac-game-again" onClick={() => call("clicked", { button: "next" })}>
            <Dices size={15} aria-hidden /> Next case
          </Button>
        ) : (
          <>
            <Button aria-pressed={board.odds} onClick={() => call("clicked", { button: "odds" })}>
              Show the odds
            </Button>
            <Button onClick={() => call("clicked", { button: "give up" })}>
              <Flag size={13} aria-hidden /> Give up
            </Button>
          </>
        )}
      </header>
      {problem && (
        <div className="ac-game-problem" role="alert">
          {problem}
        </div>
      )}
      {verdict ? (
        <Debrief verdict={verdict} />
      ) : (
        <div className="ac-game-table">
          <Bench
            key={board.seed}
            board={board}
            act={(button, name) => call("clicked", { button, name })}
          />
          <Bill title="Your bill" moves={board.moves} />
        </div>
      )}
      {board.footnote && <footer>{board.footnote}</footer>}
    </div>
  );
}
