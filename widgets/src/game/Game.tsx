// The troubleshooting game.
export function Game() {
  return <div className="ac-game" />;
}
