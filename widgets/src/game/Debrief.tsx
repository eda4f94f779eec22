// The player's path beside the coach's, and what of the difference was luck.
import { Bill } from "./Bill";
import { type Move, money, total, type Verdict } from "./types";

function Lane({ who, moves, scale }: { who: string; moves: Move[]; scale: number }) {
  return (
    <div className="ac-game-race-lane">
      <b>{who}</b>
      <div>
        {moves.map((move, index) => (
          <span
            key={index}
            data-kind={move.kind}
            title={`${move.label}: ${move.outcome}, ${money(move.cost)}`}
            style={{ width: `${(100 * move.cost) / scale}%` }}
          >
            {move.cost > 0.08 * scale && move.label}
          </span>
        ))}
        <b className="ac-game-price">{money(total(moves))}</b>
      </div>
    </div>
  );
}

export function Debrief({ verdict }: { verdict: Verdict }) {
  const { yours, coach, par, reviews, sums } = verdict;
  const scale = 1.08 * Math.max(total(yours), total(coach), par) || 1;
  // Estimates get the decimals of par, so that they add up on the page.
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(par || 1)), 0), 20);
  const rough = (value: number) =>
    Math.abs(value).toLocaleString("en", { maximumFractionDigits: decimals });
  const signed = (value: number) =>
    rough(value) === "0" ? "0" : `${value > 0 ? "+" : "−"}${rough(value)}`;
  const remark = (index: number) => {
    const review = reviews[index];
    if (!review) return <small>Played by the coach</small>;
    const [loss, better] = review;
    if (!better) return <small className="ac-game-praise">✓ A sound move</small>;
    return (
      <small>
        Loses {rough(loss)} on average. The coach would {better}.
      </small>
    );
  };
  return (
    <div className="ac-game-debrief">
      <div className="ac-game-race">
        <Lane who="You" moves={yours} scale={scale} />
        <Lane who="Coach" moves={coach} scale={scale} />
        <div
          className="ac-game-par"
          style={{ left: `calc(56px + (100% - 56px) * ${par / scale})` }}
        >
          <small>par {rough(par)}</small>
        </div>
      </div>
      <div className="ac-game-bills">
        <Bill title="Your bill" moves={yours} aside={remark} />
        <Bill title="The coach, on the same fault" moves={coach} />
        <section aria-label="Skill or luck?">
          <h4>Skill or luck?</h4>
          <table>
            <thead>
              <tr>
                <td />
                <th>par</th>
                <th>choices</th>
                <th>luck</th>
                <th>bill</th>
              </tr>
            </thead>
            <tbody>
              {sums.map(([who, choices, luck, cost]) => (
                <tr key={who}>
                  <th>{who}</th>
                  <td>{rough(par)}</td>
                  <td>{signed(choices)}</td>
                  <td>{signed(luck)}</td>
                  <td>
                    <b>{money(cost)}</b>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {verdict.remarks.map((text) => (
            <p key={text}>{text}</p>
          ))}
        </section>
      </div>
    </div>
  );
}
