// Every kernel. Each struct has a twin of the same layout in `kernels.rs` or `rows.rs`.

struct Mask {
    unsigned threshold;
    unsigned seed;
    float kept;

    // As `Dropout::factor`, so that both devices drop the same values.
    __device__ float factor(size_t index) const {
        if (threshold == 0) return kept;
        unsigned x = unsigned(index) * 0x9e3779b9u + seed;
        x = (x ^ (x >> 16)) * 0x85ebca6bu;
        x = (x ^ (x >> 13)) * 0xc2b2ae35u;
        return (x ^ (x >> 16)) >= threshold ? kept : 0.0f;
    }
};

enum Activation : unsigned { IDENTITY, RELU, GELU, GELU_ERF };

constexpr float GELU_LINEAR = 1.59576912f;
constexpr float GELU_CUBIC = GELU_LINEAR * 0.044715f;

__device__ float sigmoid(float x) { return 1.0f / (1.0f + expf(-x)); }

__device__ float normal_below(float x) { return 0.5f * erfcf(-0.70710678f * x); }

__device__ float activate(Activation activation, float x) {
    switch (activation) {
        case RELU: return x < 0.0f ? 0.0f : x;
        case GELU: return x * sigmoid(x * (GELU_LINEAR + GELU_CUBIC * x * x));
        case GELU_ERF: return x * normal_below(x);
        default: return x;
    }
}

__device__ float slope(Activation activation, float x) {
    switch (activation) {
        case RELU: return x > 0.0f ? 1.0f : 0.0f;
        case GELU: {
            float gate = sigmoid(x * (GELU_LINEAR + GELU_CUBIC * x * x));
            return gate * (1.0f + x * (1.0f - gate) * (GELU_LINEAR + 3.0f * GELU_CUBIC * x * x));
        }
        case GELU_ERF: return normal_below(x) + x * 0.39894228f * expf(-0.5f * x * x);
        default: return 1.0f;
    }
}

// A matrix that is computed as it is read, so that gathers, products, activations and dropout
// are part of the kernel that uses them. Kernels write through its adjoint, which makes the
// backward pass the forward pass with the operands changed round.
struct Rows {
    const float* source;
    const unsigned* left;   // The source's row for each row. Null is the row itself.
    const unsigned* right;  // A second row to multiply it by, or null.
    const float* weights;   // A factor for each row, or null.
    size_t offset;
    size_t batch_step;
    unsigned row_step;
    unsigned transposed;
    Activation activation;
    Mask mask;

    __device__ size_t place(const unsigned* picks, unsigned row, unsigned column) const {
        return offset + size_t(picks ? picks[row] : row) * row_step + column;
    }

    __device__ float factor(unsigned row, unsigned column) const {
        return mask.factor(size_t(row) * row_step + column) * (weights ? weights[row] : 1.0f);
    }

    __device__ float get(unsigned i, unsigned j) const {
        unsigned row = transposed ? j : i, column = transposed ? i : j;
        float value = source[place(left, row, column)];
        if (right) value *= source[place(right, row, column)];
        return activate(activation, value) * factor(row, column);
    }

    // Adds to `out`, which is shaped like the source, what `gradient` at one value gives it.
    __device__ void add_back(float* out, unsigned row, unsigned column, float gradient) const {
        size_t at = place(left, row, column);
        gradient *= factor(row, column);
        if (right) {
            size_t other = place(right, row, column);
            atomicAdd(out + other, gradient * source[at]);
            gradient *= source[other];
        } else if (activation != IDENTITY) {
            gradient *= slope(activation, source[at]);
        }
        atomicAdd(out + at, gradient);
    }
};

__device__ size_t thread_number() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }

extern "C" __global__ void add_rows(float* out, Rows to, Rows from, unsigned rows, unsigned columns) {
    size_t at = thread_number();
    if (at >= size_t(rows) * columns) return;
    unsigned row = at / columns, column = at % columns;
    to.add_back(out, row, column, from.get(row, column));
}

extern "C" __global__ void dot_rows(float* out, Rows a, Rows b, unsigned rows, unsigned columns) {
    size_t row = thread_number();
    if (row >= rows) return;
    float sum = 0.0f;
    for (unsigned column = 0; column < columns; column++) sum += a.get(row, column) * b.get(row, column);
    out[row] = sum;
}

// A block of SIDE × SIDE threads computes a tile, each thread CELLS × CELLS values of it.
constexpr unsigned SIDE = 16, CELLS = 4, TILE = SIDE * CELLS, PASS = 16;

// `tile[k][line] = matrix[first + line][step + k]`. Neighbouring threads read neighbouring memory.
__device__ void load_tile(float (*tile)[TILE + 1], const Rows& matrix, unsigned first, unsigned lines,
                          unsigned step, unsigned end) {
    for (unsigned at = threadIdx.x; at < TILE * PASS; at += SIDE * SIDE) {
        unsigned line = matrix.transposed ? at % TILE : at / PASS;
        unsigned k = matrix.transposed ? at / TILE : at % PASS;
        bool inside = first + line < lines && step + k < end;
        tile[k][line] = inside ? matrix.get(first + line, step + k) : 0.0f;
    }
}

// Adds `a × b` through `to`. The grid is tiles, by shares of the depth, by matrices of a batch.
extern "C" __global__ void __launch_bounds__(SIDE * SIDE)
add_product(float* out, Rows to, Rows a, Rows b, unsigned rows, unsigned depth, unsigned columns) {
    __shared__ float a_tile[PASS][TILE + 1], b_tile[PASS][TILE + 1];
    to.offset += blockIdx.z * to.batch_step;
    a.offset += blockIdx.z * a.batch_step;
    b.offset += blockIdx.z * b.batch_step;
    b.transposed = !b.transposed;
    unsigned across = (columns + TILE - 1) / TILE;
    unsigned top = blockIdx.x / across * TILE, left = blockIdx.x % across * TILE;
    unsigned start = size_t(depth) * blockIdx.y / gridDim.y;
    unsigned end = size_t(depth) * (blockIdx.y + 1) / gridDim.y;
    unsigned y = threadIdx.x / SIDE, x = threadIdx.x % SIDE;

    float sums[CELLS][CELLS] = {};
    for (unsigned step = start; step < end; step += PASS) {
        load_tile(a_tile, a, top, rows, step, end);
        load_tile(b_tile, b, left, columns, step, end);
        __syncthreads();
#pragma unroll
        for (unsigned k = 0; k < PASS; k++)
#pragma unroll
            for (unsigned i = 0; i < CELLS; i++)
#pragma unroll
                for (unsigned j = 0; j < CELLS; j++)
                    sums[i][j] += a_tile[k][y + i * SIDE] * b_tile[k][x + j * SIDE];
        __syncthreads();
    }
#pragma unroll
    for (unsigned i = 0; i < CELLS; i++)
#pragma unroll
        for (unsigned j = 0; j < CELLS; j++) {
            unsigned row = top + y + i * SIDE, column = left + x + j * SIDE;
            if (row < rows && column < columns) to.add_back(out, row, column, sums[i][j]);
        }
}

// Values from `start`, whose results lie from `slot`.
struct Run {
    unsigned start, length, slot;
};

extern "C" __global__ void softmax(float* out, const float* scores, const Run* runs, unsigned count) {
    if (thread_number() >= count) return;
    Run run = runs[thread_number()];
    scores += run.start;
    out += run.slot;
    float top = scores[0], total = 0.0f;
    for (unsigned at = 1; at < run.length; at++) top = fmaxf(top, scores[at]);
    for (unsigned at = 0; at < run.length; at++) total += out[at] = expf(scores[at] - top);
    for (unsigned at = 0; at < run.length; at++) out[at] /= total;
}

extern "C" __global__ void softmax_back(float* d_scores, const float* shares, const float* gradient,
                                        const Run* runs, unsigned count) {
    if (thread_number() >= count) return;
    Run run = runs[thread_number()];
    shares += run.slot;
    gradient += run.slot;
    float mean = 0.0f;
    for (unsigned at = 0; at < run.length; at++) mean += shares[at] * gradient[at];
    for (unsigned at = 0; at < run.length; at++)
        atomicAdd(d_scores + run.start + at, shares[at] * (gradient[at] - mean));
}

// One direction of an LSTM. A block takes one sentence through all its steps.
struct Lstm {
    const Run* sentences;
    float* gates;   // [words, columns]: the input's share of each gate, and then the gate.
    float* last_h;  // [words, hidden]: what each word's step starts from.
    float* last_c;
    unsigned hidden;
    unsigned columns;
    unsigned direction;
    Mask mask;

    __device__ size_t word(Run sentence, unsigned step) const {
        return sentence.start + (direction ? sentence.length - 1 - step : step);
    }

    __device__ bool coupled() const { return columns == 3 * hidden; }

    __device__ float kept(unsigned unit) const { return mask.factor(size_t(blockIdx.x) * hidden + unit); }
};

// One unit's gates at one word, and the c that they give.
struct Cell {
    float input, candidate, output, forget, last_c, c;

    __device__ Cell(const Lstm& lstm, size_t word, unsigned unit) {
        const float* gates = lstm.gates + word * lstm.columns + unit;
        input = gates[0];
        candidate = gates[lstm.hidden];
        output = gates[2 * lstm.hidden];
        forget = lstm.coupled() ? 1.0f - input : gates[3 * lstm.hidden];
        last_c = lstm.last_c[word * lstm.hidden + unit];
        c = forget * last_c + input * candidate;
    }
};

__device__ float dot_column(const float* vector, const float* column, unsigned length, size_t step) {
    float sum = 0.0f;
#pragma unroll 8
    for (unsigned at = 0; at < length; at++) sum += vector[at] * column[at * step];
    return sum;
}

constexpr unsigned LSTM_THREADS = 512;

extern "C" __global__ void __launch_bounds__(LSTM_THREADS)
lstm_forward(float* out, Lstm lstm, const float* recurrent, const float* initial) {
    Run sentence = lstm.sentences[blockIdx.x];
    unsigned n = lstm.hidden;
    for (unsigned unit = threadIdx.x; unit < n; unit += blockDim.x) {
        lstm.last_h[lstm.word(sentence, 0) * n + unit] = initial[unit] * lstm.kept(unit);
        lstm.last_c[lstm.word(sentence, 0) * n + unit] = initial[n + unit];
    }
    for (unsigned step = 0; step < sentence.length; step++) {
        size_t word = lstm.word(sentence, step);
        __syncthreads();
        for (unsigned column = threadIdx.x; column < lstm.columns; column += blockDim.x) {
            float& gate = lstm.gates[word * lstm.columns + column];
            float sum = gate + dot_column(lstm.last_h + word * n, recurrent + column, n, lstm.columns);
            gate = column / n == 1 ? tanhf(sum) : sigmoid(sum);
        }
        __syncthreads();
        for (unsigned unit = threadIdx.x; unit < n; unit += blockDim.x) {
            Cell cell(lstm, word, unit);
            float h = out[(2 * word + lstm.direction) * n + unit] = cell.output * tanhf(cell.c);
            if (step + 1 < sentence.length) {
                lstm.last_h[lstm.word(sentence, step + 1) * n + unit] = h * lstm.kept(unit);
                lstm.last_c[lstm.word(sentence, step + 1) * n + unit] = cell.c;
            }
        }
    }
}

// `carried`, [sentences, 2 × hidden], starts at zero and ends as the gradients of the first h and c.
extern "C" __global__ void __launch_bounds__(LSTM_THREADS)
lstm_back(float* d_gates, float* carried, Lstm lstm, const float* transposed, const float* gradient) {
    Run sentence = lstm.sentences[blockIdx.x];
    unsigned n = lstm.hidden;
    carried += size_t(blockIdx.x) * 2 * n;
    for (unsigned step = sentence.length; step-- > 0;) {
        size_t word = lstm.word(sentence, step);
        float* out = d_gates + word * lstm.columns;
        for (unsigned unit = threadIdx.x; unit < n; unit += blockDim.x) {
            Cell cell(lstm, word, unit);
            float squashed = tanhf(cell.c);
            float dh = carried[unit] + gradient[(2 * word + lstm.direction) * n + unit];
            float dc = carried[n + unit] + dh * cell.output * (1.0f - squashed * squashed);
            float d_input = dc * cell.candidate * cell.input * (1.0f - cell.input);
            float d_forget = dc * cell.last_c * cell.forget * (1.0f - cell.forget);
            out[unit] = lstm.coupled() ? d_input - d_forget : d_input;
            out[n + unit] = dc * cell.input * (1.0f - cell.candidate * cell.candidate);
            out[2 * n + unit] = dh * squashed * cell.output * (1.0f - cell.output);
            if (!lstm.coupled()) out[3 * n + unit] = d_forget;
            carried[n + unit] = dc * cell.forget;
        }
        __syncthreads();
        for (unsigned unit = threadIdx.x; unit < n; unit += blockDim.x)
            carried[unit] = lstm.kept(unit) * dot_column(out, transposed + unit, lstm.columns, n);
    }
}
