typedef struct {
    float3 position;
    float mass;
    int id;
} Body;

typedef struct { char tag; Body bodies[2]; } Pair;

typedef struct __attribute__((packed)) { char tag; int value; } Wire;

typedef enum { RED, GREEN = 5 } Color;

kernel void move(global Body *bodies) {}
kernel void pair_up(Pair pair) {}
kernel void send(global Wire *wires) {}
kernel void paint(Color color) {}
