#pragma once

#define QK4 32

// QK4 weights in 18 bytes. Weight j is scale * (nibble - 8), where byte j holds
// nibble j in its low half and nibble j + QK4 / 2 in its high half.
typedef struct {
  half scale;
  uchar nibbles[QK4 / 2];
} block_q4;
