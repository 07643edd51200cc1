//! A circuit of AND gates and negations, which is simulated on sample inputs as it is built.

use std::collections::HashMap;
use std::ops::Not;

use foldhash::fast::FixedState;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Bit(u32);

impl Bit {
    pub(super) const TRUE: Self = Self(0);
    pub(super) const FALSE: Self = Self(1);

    pub(super) fn of(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    pub(super) fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Its value, given that of each gate.
    pub(super) fn under(self, gates: &[Option<bool>]) -> Option<bool> {
        gates[self.gate()].map(|value| value != self.is_negated())
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// One bit for each of the sample inputs.
type Samples = u128;

pub(super) struct Circuit {
    /// Each gate's operands, all of them earlier gates. An input has none, and nor has gate 0, `TRUE`.
    gates: Vec<Box<[Bit]>>,
    known: HashMap<Box<[Bit]>, Bit, FixedState>,
    samples: Vec<Samples>,
    /// How many samples have been replaced by the solver's.
    adopted: u32,
    /// The state of a xorshift generator. The samples decide how fast an answer comes, never what it is.
    random: u128,
}

impl Circuit {
    pub(super) fn new() -> Self {
        let random = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        Self {
            gates: vec![Box::new([])],
            known: HashMap::default(),
            samples: vec![!0],
            adopted: 0,
            random,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.gates.len()
    }

    pub(super) fn operands(&self, gate: usize) -> &[Bit] {
        &self.gates[gate]
    }

    /// A new input. A `rare` one is false in most of the samples.
    pub(super) fn input(&mut self, rare: bool) -> Bit {
        self.random ^= self.random << 23;
        self.random ^= self.random >> 17;
        self.random ^= self.random << 26;
        let mask = if rare { Samples::MAX << 96 } else { Samples::MAX };
        self.push(Box::new([]), self.random & mask)
    }

    fn push(&mut self, operands: Box<[Bit]>, samples: Samples) -> Bit {
        self.gates.push(operands);
        self.samples.push(samples);
        Bit((self.gates.len() as u32 - 1) << 1)
    }

    /// Equal conjunctions are one gate, so most of what a flow must prove is plain on sight.
    pub(super) fn all(&mut self, bits: &[Bit]) -> Bit {
        let mut bits = bits.to_vec();
        bits.retain(|&bit| bit != Bit::TRUE);
        if bits.len() < 2 {
            return bits.pop().unwrap_or(Bit::TRUE);
        }
        bits.sort_unstable();
        bits.dedup();
        if bits[0] == Bit::FALSE || bits.windows(2).any(|pair| pair[0] == !pair[1]) {
            return Bit::FALSE;
        }
        if let [only] = bits[..] {
            return only;
        }
        if let Some(&known) = self.known.get(bits.as_slice()) {
            return known;
        }
        let gate = self.push(bits.as_slice().into(), self.conjoined(&bits));
        self.known.insert(bits.into(), gate);
        gate
    }

    pub(super) fn any(&mut self, bits: &[Bit]) -> Bit {
        !self.all(&bits.iter().map(|&bit| !bit).collect::<Vec<_>>())
    }

    /// A choice among `count` values: a bit for each, exactly one of which is true.
    pub(super) fn choice(&mut self, count: usize) -> (Vec<Bit>, Vec<Bit>) {
        let mut inputs = Vec::new();
        let mut values = vec![Bit::TRUE];
        while values.len() < count {
            let input = *inputs.push_mut(self.input(false));
            for position in 0..values.len().min(count - values.len()) {
                let whole = values[position];
                values[position] = self.all(&[whole, !input]);
                values.push(self.all(&[whole, input]));
            }
        }
        (inputs, values)
    }

    /// Whether the binary number of these bits, lowest first, is at least `bound`.
    pub(super) fn at_least(&mut self, bits: &[Bit], bound: usize) -> Bit {
        bits.iter().enumerate().fold(Bit::TRUE, |lower, (place, &bit)| match bound >> place & 1 {
            1 => self.all(&[bit, lower]),
            _ => !self.all(&[!bit, !lower]),
        })
    }

    fn conjoined(&self, bits: &[Bit]) -> Samples {
        let mut all = Samples::MAX;
        for bit in bits {
            let samples = self.samples[bit.gate()];
            all &= if bit.is_negated() { !samples } else { samples };
        }
        all
    }

    /// Whether one of the samples makes all of these true.
    pub(super) fn is_witnessed(&self, bits: &[Bit]) -> bool {
        self.conjoined(bits) != 0
    }

    /// Makes a sample of inputs that were costly to find, since they may answer later questions.
    pub(super) fn adopt(&mut self, inputs: &[(usize, bool)]) {
        let sample = 1 << (self.adopted % 64);
        self.adopted += 1;
        for &(gate, value) in inputs {
            self.samples[gate] = self.samples[gate] & !sample | if value { sample } else { 0 };
        }
        for gate in 0..self.gates.len() {
            if !self.gates[gate].is_empty() {
                self.samples[gate] = self.conjoined(&self.gates[gate]);
            }
        }
    }

    /// The value of each gate, as far as these inputs alone decide it.
    pub(super) fn evaluate(
        &self,
        inputs: impl IntoIterator<Item = (usize, bool)>,
    ) -> Vec<Option<bool>> {
        let mut values = vec![None; self.gates.len()];
        values[0] = Some(true);
        inputs.into_iter().for_each(|(gate, value)| values[gate] = Some(value));
        for (gate, operands) in
            self.gates.iter().enumerate().filter(|(_, operands)| !operands.is_empty())
        {
            let has = |value| operands.iter().any(|operand| operand.under(&values) == value);
            values[gate] =
                if has(Some(false)) { Some(false) } else { (!has(None)).then_some(true) };
        }
        values
    }
}
