//! Takes out the lines that `kubectl get 2>&1` adds to its output.

use std::io::{self, BufRead, Read};

/// Compact JSON is one line, so a line is read in pieces.
const PIECE: u64 = 64 << 10;

/// A warning becomes an empty line, so that line numbers stay the same. An error ends the reading.
pub(crate) struct WithoutMessages<R> {
    input: R,
    piece: Vec<u8>,
    /// How much of `piece` has been passed on.
    passed: usize,
    line: usize,
}

impl<R: BufRead> WithoutMessages<R> {
    pub fn new(input: R) -> Self {
        Self { input, piece: vec![b'\n'], passed: 1, line: 0 }
    }

    fn next_piece(&mut self) -> io::Result<()> {
        let starts_line = self.piece.ends_with(b"\n");
        self.piece.clear();
        self.passed = 0;
        self.line += usize::from(starts_line);
        self.input.by_ref().take(PIECE).read_until(b'\n', &mut self.piece)?;
        // To YAML, such a line is just another key.
        if starts_line && self.piece.starts_with(b"Error from server") {
            let line = self.line;
            return Err(io::Error::other(format!("line {line} is an error from kubectl, so some objects are missing")));
        }
        if starts_line && is_warning(&self.piece) {
            if !self.piece.ends_with(b"\n") {
                self.input.skip_until(b'\n')?;
            }
            self.piece = vec![b'\n'];
        }
        Ok(())
    }
}

impl<R: BufRead> Read for WithoutMessages<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.passed == self.piece.len() {
            self.next_piece()?;
        }
        let count = self.piece.get(self.passed..).unwrap_or_default().read(buffer)?;
        self.passed += count;
        Ok(count)
    }
}

fn is_warning(line: &[u8]) -> bool {
    match line {
        // klog starts a line as in `W0301 12:00:00.000000`.
        [b'I' | b'W' | b'E', a, b, c, d, b' ', _, _, b':', ..] => [a, b, c, d].into_iter().all(u8::is_ascii_digit),
        _ => line.starts_with(b"Warning: "),
    }
}
