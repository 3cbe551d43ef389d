// A run's filters and its open episode live in the address, so that a reload or a link keeps them.

function address() {
  return new URLSearchParams(location.hash.slice(1));
}

// The present address with some keys changed. An empty value takes its key away.
function addressWith(changes) {
  const keys = address();
  for (const [key, value] of Object.entries(changes)) {
    if (value) keys.set(key, value);
    else keys.delete(key);
  }
  return `#${keys}`;
}
