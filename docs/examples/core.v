// A Cpu0 in three stages: fetch, execute and write back. It passes the `core` lab:
//
//     iverilog -o core.vvp core.v && cpu0lab check core -- vvp -n core.vvp +image={}
//
// While a branch executes, its successor is being fetched: that is the delay slot. A jump without
// one flushes it. A result reaches the next instruction by forwarding.
module core;
  localparam [3:0] LR = 14, SW = 15;

  reg [7:0] memory[0:65535];
  reg [31:0] registers[0:15];
  reg [31:0] pc = 0, hi = 0, lo = 0, epc = 0;
  reg overflow = 0;  // Bit 3 of $sw, kept apart because `add` also writes `ra`.
  reg clock = 0;

  // Between fetch and execute.
  reg valid = 0;
  reg [31:0] word = 0, address = 0;
  // Between execute and write back. Register 0 stands for none.
  reg retiring = 0;
  reg [3:0] pending = 0;
  reg [31:0] pending_value = 0, pending_address = 0;

  wire [7:0] op = word[31:24];
  wire [3:0] ra = word[23:20], rb = word[19:16], rc = word[15:12];
  wire [4:0] n = word[4:0];
  wire [31:0] u16 = {16'b0, word[15:0]}, s16 = {{16{word[15]}}, word[15:0]};
  wire [31:0] next = address + 4, far = next + {{8{word[23]}}, word[23:0]};

  function [31:0] read(input [3:0] index);
    begin
      read = index != 0 && index == pending ? pending_value : registers[index];
      if (index == SW) read[3] = overflow;
    end
  endfunction

  function [31:0] load(input [15:0] at);
    load = {memory[at], memory[at+1], memory[at+2], memory[at+3]};
  endfunction

  function [31:0] leading_zeros(input [31:0] value);
    integer i;
    begin
      leading_zeros = 32;
      for (i = 0; i < 32; i = i + 1) if (value[i]) leading_zeros = 31 - i;
    end
  endfunction

  function [31:0] rotate_left(input [31:0] value, input [4:0] count);
    rotate_left = value << count | value >> (32 - count);
  endfunction

  reg [31:0] a, b, c, flags, place, data, result, target;
  reg [3:0] destination;
  reg taken, flush;

  task write(input [3:0] index, input [31:0] value);
    {destination, result} = {index, value};
  endtask

  task branch(input condition, input [31:0] to);
    {taken, target} = {condition, to};
  endtask

  task jump_at_once(input [31:0] to);
    {taken, flush, target} = {2'b11, to};
  endtask

  task execute;
    case (op)
      8'h01, 8'h61: write(ra, data);
      8'h03: write(ra, {{24{data[31]}}, data[31:24]});
      8'h04: write(ra, data[31:24]);
      8'h06: write(ra, {{16{data[31]}}, data[31:16]});
      8'h07: write(ra, data[31:16]);
      8'h02, 8'h62: begin
        {memory[place], memory[place+1], memory[place+2], memory[place+3]} <= a;
        if (op == 8'h62) write(ra, 1);
      end
      8'h05: if (place == 32'hff000000) $write("%c", a[7:0]); else memory[place] <= a[7:0];
      8'h08: {memory[place], memory[place+1]} <= a[15:0];
      8'h09: write(ra, b + s16);
      8'h0a: if (c == 0) write(ra, b);
      8'h0b: if (c != 0) write(ra, b);
      8'h0c: write(ra, b & u16);
      8'h0d: write(ra, b | u16);
      8'h0e: write(ra, b ^ u16);
      8'h0f: write(ra, u16 << 16);
      8'h11: write(ra, b + c);
      8'h12: write(ra, b - c);
      8'h13: begin write(ra, b + c); overflow <= b[31] == c[31] && result[31] != b[31]; end
      8'h14: begin write(ra, b - c); overflow <= b[31] != c[31] && result[31] != b[31]; end
      8'h15: write(ra, leading_zeros(b));
      8'h16: write(ra, leading_zeros(~b));
      8'h17: write(ra, b * c);
      8'h18: write(ra, b & c);
      8'h19: write(ra, b | c);
      8'h1a: write(ra, b ^ c);
      8'h1b: write(ra, ~(b | c));
      8'h1c: write(ra, rotate_left(b, n));
      8'h1d: write(ra, rotate_left(b, -n));
      8'h1e: write(ra, b << n);
      8'h1f: write(ra, b >> n);
      8'h20: write(ra, $signed(b) >>> n);
      8'h21: write(ra, $signed(b) >>> (c > 31 ? 31 : c));
      8'h22: write(ra, c > 31 ? 0 : b << c);
      8'h23: write(ra, c > 31 ? 0 : b >> c);
      8'h24: write(ra, c[31] ? 0 : rotate_left(b, c));
      8'h25: write(ra, c[31] ? 0 : rotate_left(b, -c));
      8'h26: write(ra, $signed(b) < $signed(s16));
      8'h27: write(ra, b < u16);
      8'h28: write(ra, $signed(b) < $signed(c));
      8'h29: write(ra, b < c);
      8'h2a: write(SW, {flags[31:2], b == c, $signed(b) < $signed(c)});
      8'h2b: write(SW, {flags[31:2], b == c, b < c});
      8'h30: branch(flags[1], far);
      8'h31: branch(!flags[1], far);
      8'h32: branch(flags[0], far);
      8'h33: branch(flags[1:0] == 0, far);
      8'h34: branch(flags[1:0] != 0, far);
      8'h35: branch(!flags[0], far);
      8'h36: jump_at_once(far);
      8'h37: branch(a == b, next + s16);
      8'h38: branch(a != b, next + s16);
      8'h39: begin write(LR, next + 4); branch(1, b); end
      8'h3a: begin write(LR, next); jump_at_once(far); end
      8'h3b: begin write(LR, next + 4); branch(1, far); end
      8'h3c: branch(1, a);
      8'h41: {hi, lo} <= {{32{a[31]}}, a} * {{32{b[31]}}, b};
      8'h42: {hi, lo} <= a * b;
      8'h43: begin hi <= $signed(a) % $signed(b); lo <= $signed(a) / $signed(b); end
      8'h44: {hi, lo} <= {a % b, a / b};
      8'h46: write(ra, hi);
      8'h47: write(ra, lo);
      8'h48: hi <= a;
      8'h49: lo <= a;
      8'h50: write(ra, rb ? epc : next);
      8'h51: if (ra) epc <= b; else jump_at_once(b);
      8'h52: if (ra) epc <= rb ? epc : next; else jump_at_once(rb ? epc : next);
      default: ;  // nop and sync
    endcase
  endtask

  always @(posedge clock) begin
    // Write back.
    if (pending != 0) registers[pending] <= pending_value;
    if (retiring) $display("@retire %h %h %h", pending_address, pending, pending_value);
    if (valid && address[31]) $finish;

    // Execute.
    {a, b, c, flags} = {read(ra), read(rb), read(rc), read(SW)};
    place = b + s16;
    data = load(place);
    {destination, taken, flush} = 0;
    if (valid) execute;
    {retiring, pending, pending_value, pending_address} <= {valid, destination, result, address};

    // Fetch.
    {valid, word, address} <= {!flush, load(pc), pc};
    pc <= taken ? target : pc + 4;
  end

  reg [8*1024:1] image;
  integer i;
  initial begin
    if (!$value$plusargs("image=%s", image)) $fatal(1, "give +image=FILE.hex");
    $readmemh(image, memory);
    for (i = 0; i < 16; i = i + 1) registers[i] = 0;
    repeat (400000) #1 clock = !clock;
    $finish;
  end
endmodule
